// The models that a round tries, in their order, and which failures send it on to the next.

import type { AgentMessage, ThinkingLevel } from "@mariozechner/pi-agent-core";
import { type AssistantMessage, isContextOverflow } from "@mariozechner/pi-ai";
import type { ModelChoice, Placement } from "../contract.ts";
import { blocksOf, textOf } from "../text/content.ts";
import type { Round } from "./state.ts";

/** pi pastes a screenshot as the path of a file, in one of the formats that its `read` shows to a model. */
const IMAGE_PATH = /[^\s*]\.(png|jpe?g|gif|webp)\b/i;

export const modelName = ({ model }: ModelChoice): string => `${model.provider}/${model.id}`;

/** From the least thinking to the most. Only the new host has the last. */
const LEVELS = ["off", "minimal", "low", "medium", "high", "xhigh", "max"];

export const thinksMore = (level: ThinkingLevel, than: ThinkingLevel): boolean =>
  LEVELS.indexOf(level) > LEVELS.indexOf(than);

/** A provider that has failed would fail at another thinking level too, so a round falls back on each model once. */
const oncePerModel = (models: ModelChoice[]): ModelChoice[] =>
  models.filter((choice, index) => models.findIndex((one) => modelName(one) === modelName(choice)) === index);

/** The stop reasons that providers give when they decline to answer. */
const DECLINED = /refusal|sensitive|content_filter|SAFETY|PROHIBITED_CONTENT/;

/**
 * Whether the provider is to blame for `failure`, so that another model may do better. pi has used up its retries by now.
 * A history that is too long, or a request that was declined, is the task's fault and says nothing of the model.
 */
export function isProvidersFault(failure: string, last: AssistantMessage | undefined): boolean {
  if (last?.stopReason === "aborted") return failure.startsWith("no answer for");
  if (last?.stopReason !== "error" || isContextOverflow(last)) return false;
  // The old host keeps a reason for stopping only in the error's text.
  const reason = "rawStopReason" in last ? last.rawStopReason : last.errorMessage?.split("finish_reason:")[1];
  return !DECLINED.test(String(reason));
}

/** Whether the task or the user's latest request names an image, or the worker inherits one. */
export function involvesImage(task: string, inherited: AgentMessage[]): boolean {
  const request = inherited.findLast((message) => message.role === "user");
  const hasImage = (message: AgentMessage): boolean =>
    message.role === "user" && blocksOf(message.content).some(({ type }) => type === "image");
  return IMAGE_PATH.test(`${task}\n${textOf(request?.content ?? "")}`) || inherited.some(hasImage);
}

/** The round's models that accept images. If it has none, those of any tier that do, the cheapest first. */
function findModelsThatSee({ models, route }: Placement, task: string): ModelChoice[] {
  const canSee = ({ model }: ModelChoice): boolean => model.input.includes("image");
  return models.some(canSee) ? models.filter(canSee) : route(task, "low").filter(canSee);
}

/** The round's models or, if the task involves an image, those that can see. Notes it in the footer if none can. */
export function chooseModels({ start, placement, activity, worker: { origin }, prompt, inbox }: Round): ModelChoice[] {
  const inherited = start.mode === "fresh" ? [] : origin.history;
  const hasImage = prompt.images.length > 0 || inbox.hasImages || involvesImage(start.task, inherited);
  if (!hasImage) return oncePerModel(placement.models);
  const sighted = findModelsThatSee(placement, start.task);
  if (sighted.length === 0) activity.notes.push("None of its models can see images.");
  return oncePerModel(sighted.length > 0 ? sighted : placement.models);
}

/** Long enough for a burst of spawns, and short enough for a quota or a server to come back. */
const FAILURE_MEMORY_MS = 10 * 60_000;

/** Remembers for a while which models failed, so that later rounds try them last. */
export class FailedModels {
  private readonly failedAt = new Map<string, number>();

  add(choice: ModelChoice): void {
    this.failedAt.set(modelName(choice), Date.now());
  }

  has(choice: ModelChoice): boolean {
    return Date.now() - (this.failedAt.get(modelName(choice)) ?? 0) < FAILURE_MEMORY_MS;
  }

  putLast(models: ModelChoice[]): ModelChoice[] {
    return models.toSorted((a, b) => Number(this.has(a)) - Number(this.has(b)));
  }
}
