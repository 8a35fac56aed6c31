// Which of a task's models a worker may run on, and when it moves to the next.
import type { AgentMessage } from "@mariozechner/pi-agent-core";
import type { ModelChoice, Placement } from "../contract.ts";
import { blocksOf, textOf } from "../history/content.ts";

/** pi pastes a screenshot as the path of a file, in one of the formats that its `read` shows to a model. */
const IMAGE_PATH = /[^\s*]\.(png|jpe?g|gif|webp)\b/i;

/** pi keeps only the text of a provider's error. */
const NO_ACCESS =
  /\b(401|402|403|429)\b|api.?key|authenticat|unauthori[sz]ed|credential|quota|credit balance|billing|(rate|usage).?limit|resource.?exhausted|throttl/i;

export const nameOf = ({ model }: ModelChoice): string => `${model.provider}/${model.id}`;

export const lacksAccess = (cause: string): boolean => NO_ACCESS.test(cause);

/** Whether the task or the user's latest request names an image, or the worker inherits one. */
export function involvesImage(task: string, inherited: AgentMessage[]): boolean {
  const request = inherited.findLast((message) => message.role === "user");
  const hasImage = (message: AgentMessage): boolean =>
    message.role === "user" && blocksOf(message.content).some(({ type }) => type === "image");
  return IMAGE_PATH.test(`${task}\n${textOf(request?.content ?? "")}`) || inherited.some(hasImage);
}

/** The task's models that can see or, failing those, any tier's, the best first. */
export function findSighted({ models, route }: Placement, task: string): ModelChoice[] {
  const canSee = ({ model }: ModelChoice): boolean => model.input.includes("image");
  return models.some(canSee) ? models.filter(canSee) : route(task, "low").filter(canSee).reverse();
}
