import { closeSync, openSync, readSync } from "node:fs";
import { basename, extname } from "node:path";

export type ContentKind = "code" | "docs" | "config";

const EXTENSIONS: Record<ContentKind, string> = {
  code: `ada adb ads asm astro awk bash bat c c++ cbl cc cjs cl clj cljc cljs cmake cmd cob coffee cpp cr cs cshtml
    css cts cu cuh cxx d dart ejs el elm erb erl ex exs f f03 f90 f95 fish fs fsi fsx gd gleam glsl go gql gradle
    graphql groovy h h++ haml hbs heex hh hlsl hpp hrl hs hx hxx inl ino ipp java jl js jsx kt kts less lhs lisp lua
    luau m metal mjs mk ml mli mm mojo mts nim nix odin pas php pl pm prisma proto ps1 psm1 purs pxd py pyi pyw pyx
    qml r rake razor rb res rkt rs s sass sc scala scm scss sh sol sql sv svelte svh swift tcl tf thrift ts tsx twig
    v vala vb vhd vhdl vim vue wgsl zig zsh
    bats eex ftl handlebars inc j2 jinja jinja2 jsp liquid mustache njk phtml pug slim tcc tmpl tpl`,
  docs: "adoc asciidoc htm html markdown md mdx org pod qmd rdoc rmd rst tex txt typ",
  config: `cfg conf csproj dockerfile gemspec hcl ini json json5 jsonc plist properties props service tfvars toml
    xml yaml yml`,
};

const NAMES: Record<ContentKind, string> = {
  code: "build.bazel cmakelists.txt gnumakefile jenkinsfile justfile makefile rakefile",
  docs: "changelog contributing readme",
  config: ".editorconfig containerfile dockerfile gemfile go.mod procfile requirements.txt vagrantfile",
};

/** As in `Dockerfile.dev` and `Makefile.am`. */
const VARIANT = /(?<=file)\..*/;
const LOCK_FILE = /[.-]lock\.(json|ya?ml)$|^npm-shrinkwrap\.json$/;

function kindsByWord(lists: Record<ContentKind, string>): ReadonlyMap<string, ContentKind> {
  const kinds = ["code", "docs", "config"] as const;
  return new Map(kinds.flatMap((kind) => lists[kind].split(/\s+/).map((word) => [word, kind] as const)));
}

const BY_EXTENSION = kindsByWord(EXTENSIONS);
const BY_NAME = kindsByWord(NAMES);

/** What a file holds, going by its name. Undefined means that it is not indexed. */
export function contentKindOf(path: string): ContentKind | undefined {
  const name = basename(path).toLowerCase();
  if (LOCK_FILE.test(name)) return undefined;
  return BY_NAME.get(name) ?? BY_EXTENSION.get(extname(name).slice(1)) ?? BY_NAME.get(name.replace(VARIANT, ""));
}

/** For a regular file: whether it has no extension, and starts with `#!`. */
export function isScript(file: string): boolean {
  if (extname(file) !== "" || contentKindOf(file)) return false;
  const start = Buffer.alloc(2);
  try {
    const descriptor = openSync(file, "r");
    try {
      readSync(descriptor, start);
    } finally {
      closeSync(descriptor);
    }
  } catch {
    return false;
  }
  return start.toString() === "#!";
}

export const kindOfFile = (file: string): ContentKind | undefined =>
  contentKindOf(file) ?? (isScript(file) ? "code" : undefined);
