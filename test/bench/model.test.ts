import { expect, test } from "vitest";
import { createModel } from "../../bench/cost/model.ts";
import { buildProject } from "../../bench/cost/project.ts";
import { tokensOf } from "../../bench/cost/text.ts";
import { loadWorkloads } from "../../bench/cost/workload.ts";
import { describeRequest } from "../provider/request.ts";

const READ = { tool: "read", args: 20, result: 400, lines: 40, whole: true };
const SHELL = { tool: "bash", args: 20, result: 400, lines: 40 };
const EDIT = { tool: "edit", args: 80, result: 20, lines: 1, needs: [0, 1] };

/** Starts a prompt with one step for each list of calls. `send` gives the model tool results, after older text. */
function start(steps, tools = ["read"]) {
  const recorded = [...steps, []].map((calls) => ({ gap: 7, thinking: 0, text: 0, calls }));
  const project = buildProject({ name: "test", prompts: [{ user: 5, steps: recorded }] });
  function requestWith(results, older = "") {
    const content = results.map((result) => ({
      type: "tool_result",
      content: result.error ?? result,
      is_error: !!result.error,
    }));
    const messages = [{ role: "user", content: [...content, { type: "text", text: older }] }];
    return describeRequest({ model: "m", tools: tools.map((name) => ({ name })), messages });
  }
  const play = createModel(project)(project.prompts[0], requestWith([]));
  const send = (results, older) => play.next(requestWith(results, older)).value;
  return { first: play.next().value, send, actions: project.actions };
}

const argsOf = (turn) => turn.reply.calls.map(({ args }) => args);

test("generated calls and results have the recorded sizes", () => {
  const { actions } = buildProject(loadWorkloads().find(({ name }) => name === "cc-integration"));
  for (const { tool, args, result, input, text } of actions) {
    expect(Math.abs(tokensOf(JSON.stringify(input)) - args)).toBeLessThanOrEqual(3);
    if (tool === "read" || tool === "bash") expect(tokensOf(text)).toBe(result);
  }
});

test("a blocked read and a cut one are repeated with a range, in one step that takes no time", () => {
  const { first, send, actions } = start([[READ, READ, READ]]);
  const head = actions[1].text.split("\n").slice(0, 10).join("\n");
  const again = send([{ error: "No." }, `${head}\n[Cut]`, actions[2].text]);
  expect(argsOf(again)).toEqual([
    { path: actions[0].path, offset: 1, limit: 40 },
    { path: actions[1].path, offset: 11, limit: 30 },
  ]);
  expect([first.wait, again.wait]).toEqual([7, undefined]);
  expect(() => send([{ error: "No." }, ""])).toThrow("showed nothing");
});

test("every fourth cut shell output is read in full, from the file that it names", () => {
  const { send } = start(Array(4).fill([SHELL]));
  const turns = Array.from({ length: 4 }, () => send([`[Cut. Full output: ${process.execPath}]`]));
  expect(turns.map(({ kind }) => kind)).toEqual(["recorded", "recorded", "recorded", "cut shell output"]);
  expect(argsOf(turns[3])).toEqual([{ path: process.execPath, offset: 1, limit: 40 }]);
});

test.each([true, false])("an edit's last need is read again only if none is left (one left: %s)", (isLeft) => {
  const { send, actions } = start([[READ, READ], [SHELL], [EDIT]]);
  send([actions[0].text, actions[1].text]);
  const [{ name, args }] = send([actions[2].text], isLeft ? actions[0].text : "").reply.calls;
  expect([name, args.path]).toEqual(isLeft ? ["edit", actions[3].path] : ["read", actions[1].path]);
});

test("only a prompt that does more than read is delegated, and the trunk repeats the closing text", () => {
  const tools = ["read", "spawn_write_sub_agent"];
  expect(start([[READ]], tools).first).toMatchObject({ session: "trunk", kind: "recorded" });
  const { first, send, actions } = start([[SHELL]], tools);
  const [{ task }] = argsOf(first);
  expect(tokensOf(task)).toBe(100);
  expect(send([], task).session).toBe("worker");
  const { text } = send([actions[0].text]).reply;
  expect(text).toMatch(/^\w+$/);
  expect(send([text])).toEqual({ session: "trunk", kind: "repeat", reply: { text } });
});

test("a replay that goes astray fails", () => {
  expect(() => start([[SHELL]]).send([{ error: "Denied" }])).toThrow("bash failed");
  expect(() => start([[SHELL]]).send([])).toThrow("Expected 1 tool results");
  expect(() => start([[SHELL]], ["spawn_write_sub_agent"]).send([{ error: "Denied" }])).toThrow("No worker started");
});
