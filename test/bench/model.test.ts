import { expect, test } from "vitest";
import { createModel } from "../../bench/cost/model.ts";
import { buildProject } from "../../bench/cost/project.ts";
import { tokensOf } from "../../bench/cost/text.ts";
import { loadWorkloads } from "../../bench/cost/workload.ts";
import { describeRequest } from "../provider/request.ts";

const READ = { tool: "read", args: 20, result: 400, lines: 40, whole: true };
const SHELL = { tool: "bash", args: 20, result: 400, lines: 40 };
const EDIT = { tool: "edit", args: 80, result: 20, lines: 1, needs: [0, 1] };

const SPAWN = { name: "spawn_write_sub_agent", input_schema: { properties: { task: {} } } };
const FINAL = { ...SPAWN, input_schema: { properties: { task: {}, final: {} } } };

/**
 * Starts a prompt with one step for each list of calls, as the session's first or a later one.
 * `send` gives the model tool results, with other text.
 */
function start(steps, tools = [], { isLater = false } = {}) {
  const promptOf = (lists) => ({
    user: 5,
    steps: [...lists, []].map((calls) => ({ gap: 7, thinking: 0, text: 0, calls })),
  });
  const project = buildProject({ name: "test", prompts: [...(isLater ? [promptOf([])] : []), promptOf(steps)] });
  const prompt = project.prompts.at(-1);
  const play = createModel(project)(prompt);
  function send(results, text = "") {
    const content = results.map((result) => ({
      type: "tool_result",
      content: result.error ?? result,
      is_error: !!result.error,
    }));
    const messages = [{ role: "user", content: [...content, { type: "text", text }] }];
    return play.respond(describeRequest({ model: "m", tools: [{ name: "read" }, ...tools], messages }));
  }
  return { first: send([], prompt.message), send, prompt, play, ...project };
}

const argsOf = (turn) => turn.reply.calls.map(({ args }) => args);

test("generated calls and results have the recorded sizes", () => {
  const { actions } = buildProject(loadWorkloads().find(({ name }) => name === "cc-integration"));
  expect(actions).not.toEqual([]);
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
  expect(start([[READ]], [SPAWN]).first).toMatchObject({ session: "trunk", kind: "recorded" });
  const { first, send, actions } = start([[SHELL]], [SPAWN]);
  const [{ task }] = argsOf(first);
  expect(tokensOf(task)).toBe(170);
  expect(send([], task)).toMatchObject({ session: "worker", kind: "recorded" });
  const report = send([actions[0].text]).reply.text;
  expect(tokensOf(report)).toBe(101);
  expect(send([report])).toEqual({ session: "trunk", kind: "repeat", reply: { text: report.split(" ")[0] } });
});

test.each([
  [300, 600],
  [1500, 2000],
])("after two changes of %i tokens, the trunk reads %i", (args, tokens) => {
  const { first, send, files } = start(
    [
      [
        { ...EDIT, args, needs: [] },
        { tool: "write", args, result: 20 },
      ],
    ],
    [SPAWN],
  );
  send([], argsOf(first)[0].task);
  const check = send([send(["Edited", "Written"]).reply.text]);
  const text = files[argsOf(check)[0].path];
  expect([check.session, tokensOf(text), check.wait]).toEqual(["trunk", tokens, undefined]);
  expect(send([text]).kind).toBe("repeat");
});

test.each([
  ["delegated", SPAWN],
  ["handed off", FINAL],
])("when a later prompt is %s, only a worker with no tool results reads 2,500 tokens first", (_name, tool) => {
  function startWorker(results) {
    const { first, send, prompt, files } = start([[SHELL]], [tool], { isLater: true });
    return { turn: send(results, `# Task for w1\n${argsOf(first)[0].task ?? prompt.message}`), send, files };
  }
  const { turn, send, files } = startWorker([]);
  const text = files[argsOf(turn)[0].path];
  expect([turn.session, tokensOf(text), turn.wait]).toEqual(["worker", 2500, undefined]);
  expect(send([text]).kind).toBe("recorded");
  expect(startWorker(["[masked]"]).turn.kind).toBe("recorded");
});

test.each([READ, { ...EDIT, needs: [] }])(
  "a prompt with a call to $tool is handed off, and no request may follow",
  (call) => {
    const { first, send, prompt, play, actions } = start([[call]], [FINAL]);
    expect(first.reply.calls).toEqual([{ name: FINAL.name, args: { final: true, resume: "auto" } }]);
    expect(send([], `# Task for w3\n${prompt.message}`)).toMatchObject({ session: "worker", kind: "recorded" });
    const closing = send([actions[0].text]);
    expect(closing).toMatchObject({ session: "worker", reply: { text: expect.stringMatching(/^\w+$/), calls: [] } });
    expect(play.isAnswered()).toBe(true);
    expect(() => send([closing.reply.text])).toThrow("after the closing text");
  },
);

test("a prompt with no calls is not handed off", () => {
  const { first, play } = start([], [FINAL]);
  expect([first.session, first.reply.calls, play.isAnswered()]).toEqual(["trunk", [], true]);
});

test("a hand-off fails unless the worker's task is the user's prompt", () => {
  const { send, prompt } = start([[SHELL]], [FINAL]);
  expect(() => send([], `${prompt.message}\n# Task for w1\nSomething else`)).toThrow("No worker started");
});

test("a replay that goes astray fails", () => {
  expect(() => start([[SHELL]]).send([{ error: "Denied" }])).toThrow("bash failed");
  expect(() => start([[SHELL]]).send([])).toThrow("Expected 1 tool results");
  expect(() => start([[SHELL]], [SPAWN]).send([{ error: "Denied" }])).toThrow("No worker started");
});
