// Tells tmux when pi is in the middle of a frame. Load it with `--import`.
// pi brackets each frame as synchronized output, but tmux takes a frame in pieces and lets a test read it half drawn.
// The mark is the code by which a shell reports its folder: pi has no use for it, and tmux keeps it as `pane_path`.
const FRAME_START = "\x1b[?2026h";
const FRAME_END = "\x1b[?2026l";
const mark = (state) => `\x1b]7;${state}\x07`;
const withMarks = (text) =>
  text.replaceAll(FRAME_START, FRAME_START + mark("drawing")).replaceAll(FRAME_END, mark("drawn") + FRAME_END);

const write = process.stdout.write.bind(process.stdout);
process.stdout.write = (data, ...rest) => write(typeof data === "string" ? withMarks(data) : data, ...rest);
