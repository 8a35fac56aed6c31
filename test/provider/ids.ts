import { randomUUID } from "node:crypto";

export const newId = (prefix: string, length = 16) => `${prefix}_${randomUUID().replaceAll("-", "").slice(0, length)}`;
