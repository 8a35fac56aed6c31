// Lends a worker what pi has loaded for the trunk: the user's running extensions, skills, context files and settings.

import { AsyncLocalStorage } from "node:async_hooks";
import {
  type AgentSession,
  DefaultResourceLoader,
  type Extension,
  type ExtensionAPI,
  type ExtensionContext,
  type ExtensionFactory,
  type ExtensionRuntime,
  getAgentDir,
  type SettingsManager,
} from "@mariozechner/pi-coding-agent";
import { host } from "./current.ts";
import { sessionOf } from "./reach.ts";
import { DISCOVERY_TOOLS } from "./tools.ts";

/** These happen once for the user's session or prompt, however many workers serve it. Every other event reaches the hooks. */
const TRUNK_ONLY_EVENT =
  /^(session_(start|shutdown|info_changed)|agent_.+|input|resources_discover|mcp_servers_change|\w+_select|ui_prompt_.+)$/;

function trunkSession(trunk: ExtensionContext): AgentSession {
  const session = sessionOf(trunk);
  if (!session) throw new Error("this pi hides your extensions, and a worker must not run without their gates");
  return session;
}

export const loadedExtensions = (trunk: ExtensionContext): Extension[] =>
  trunkSession(trunk).resourceLoader.getExtensions().extensions;

export const isPisOwn = ({ sourceInfo }: Extension): boolean => sourceInfo.source === "builtin";

/** A copy, so that nothing in a worker can change the user's default model or other settings. */
export function copyPiSettings(ctx: ExtensionContext): SettingsManager {
  const { settingsManager } = trunkSession(ctx);
  const copy = host.settingsInMemory(settingsManager.getGlobalSettings(), ctx);
  copy.applyOverrides(settingsManager.getProjectSettings());
  return copy;
}

/** The worker on whose behalf one of the user's extensions is running. */
interface Borrower {
  /** The worker's own, from its start until its session ends. */
  pi?: ExtensionAPI;
  onNewTools(names: string[]): void;
}

const borrower = new AsyncLocalStorage<Borrower>();
const redirected = new WeakSet<ExtensionRuntime>();

/**
 * An extension's `pi` is the trunk's, even in a hook that a worker's call set off. But what it says there, such as a
 * linter's complaint, is meant for the model that made the call, and so is a tool that it registers. Nor should a hook
 * that picks a model to suit a worker's task change the user's.
 */
function redirectToBorrowers(trunk: AgentSession): void {
  const { runtime } = trunk.resourceLoader.getExtensions();
  if (redirected.has(runtime)) return;
  redirected.add(runtime);
  const own = { ...runtime };
  const caller = () => borrower.getStore()?.pi ?? own;
  // A worker's session has only one prompt, so a message for the next one waits for the user's.
  runtime.sendMessage = (message, options) =>
    (options?.deliverAs === "nextTurn" ? own : caller()).sendMessage(message, options);
  runtime.sendUserMessage = (content, options) => caller().sendUserMessage(content, options);
  runtime.getThinkingLevel = () => caller().getThinkingLevel();
  runtime.setThinkingLevel = (level) => caller().setThinkingLevel(level);
  // A worker's model is the choice of its tier or role.
  runtime.setModel = async (model) => caller() === own && own.setModel(model);
  runtime.refreshTools = () => {
    const before = new Set(trunk.getAllTools().map(({ name }) => name));
    own.refreshTools();
    borrower.getStore()?.onNewTools(trunk.getAllTools().flatMap(({ name }) => (before.has(name) ? [] : name)));
  };
}

/** pi makes every member of a context throw once its session is closed. */
function isOpen(ctx: ExtensionContext): boolean {
  try {
    return ctx.cwd !== undefined;
  } catch {
    return false;
  }
}

/** An extension may keep a context for a timer, where a throw would end pi. So a closed worker's becomes the trunk's. */
function outlastWorker(ctx: ExtensionContext, trunk: AgentSession): ExtensionContext {
  return new Proxy(ctx, {
    get(_, key) {
      const heir = isOpen(ctx) ? ctx : trunk.extensionRunner.createContext();
      return Reflect.get(key in heir ? heir : ctx, key);
    },
  });
}

/** The same extension, with its variables and connections, as a worker's session sees it. It stays up to date. */
function lend(extension: Extension, worker: Borrower, trunk: AgentSession): Extension {
  // Of pi's own, only the MCP one has anything to lend. Its other hooks would list the trunk's servers in the prompt.
  const isShared = (event: string): boolean =>
    isPisOwn(extension) ? event === "tool_call" : !TRUNK_ONLY_EVENT.test(event);
  const forWorker =
    <Args extends unknown[], Result>(run: (...args: Args) => Result) =>
    (...args: Args): Result => {
      // Both a hook and a tool get the context last.
      const ctx = outlastWorker(args.at(-1) as ExtensionContext, trunk);
      return borrower.run(worker, run, ...(args.with(-1, ctx) as Args));
    };
  const handlers: Extension["handlers"] = new Map();
  handlers.get = (event) => (isShared(event) ? extension.handlers.get(event)?.map(forWorker) : undefined);
  return {
    ...extension,
    handlers,
    commands: new Map(),
    shortcuts: new Map(),
    get tools() {
      const tools = [...extension.tools].map(([name, { definition, ...tool }]) => {
        const execute = forWorker<Parameters<typeof definition.execute>, ReturnType<typeof definition.execute>>(
          (...args) => definition.execute(...args),
        );
        return [name, { ...tool, definition: { ...definition, execute } }] as const;
      });
      return new Map(tools);
    },
  };
}

interface Loan {
  cwd: string;
  /** Those of the trunk's extensions that apply in the worker. */
  extensions: Extension[];
  /** The worker's tools. */
  tools: string[];
  /** Its handlers run before all others. */
  first: ExtensionFactory;
  /** These run last, so the user's gates see a call before we change it, and their hooks see a result before we do. */
  last: ExtensionFactory[];
  instructions: string[];
  onNewTools: Borrower["onNewTools"];
}

export async function lendResources(ctx: ExtensionContext, loan: Loan): Promise<DefaultResourceLoader> {
  const trunk = trunkSession(ctx);
  const loaded = trunk.resourceLoader;
  const worker: Borrower = { onNewTools: loan.onNewTools };
  const listen: ExtensionFactory = (pi) => {
    pi.on("session_start", () => void Object.assign(worker, { pi }));
    pi.on("session_shutdown", () => void Object.assign(worker, { pi: undefined }));
  };
  // pi's tools that reach other tools look at their own session's, so each worker needs its own.
  const isDiscovery = (one: Extension): boolean => isPisOwn(one) && DISCOVERY_TOOLS.some((name) => one.tools.has(name));
  const discovery = loan.extensions.filter(isDiscovery).flatMap(({ tools }) => [...tools.keys()]);
  const lent = loan.extensions.filter((one) => !isDiscovery(one)).map((one) => lend(one, worker, trunk));
  redirectToBorrowers(trunk);

  const loader = new DefaultResourceLoader({
    cwd: loan.cwd,
    agentDir: getAgentDir(),
    // Empty, so that the loader does not resolve the user's packages a second time.
    settingsManager: host.settingsInMemory({}, ctx),
    noExtensions: true,
    noSkills: true,
    noThemes: true,
    noPromptTemplates: true,
    noContextFiles: true,
    extensionFactories: [
      loan.first,
      listen,
      ...host.discoveryExtensions(discovery.filter((name) => loan.tools.includes(name))),
      ...loan.last,
    ],
    skillsOverride: () => loaded.getSkills(),
    agentsFilesOverride: () => loaded.getAgentsFiles(),
    systemPromptOverride: () => loaded.getSystemPrompt(),
    appendSystemPromptOverride: () => [...loaded.getAppendSystemPrompt(), ...loan.instructions],
  });
  await loader.reload();
  const { errors, extensions } = loader.getExtensions();
  if (errors[0]) throw new Error(`A worker's session did not load: ${errors[0].error}`);
  // Only now, since the loader would write over what says where each extension came from.
  extensions.splice(1, 0, ...lent);
  return loader;
}
