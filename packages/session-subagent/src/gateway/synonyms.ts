// A model asks in its own words, which are often not the tool's. Each group holds words that may stand for each other.
export const SYNONYMS = `
create add new make open file write insert append publish submit, get read fetch retrieve show view see download check,
list all which browse enumerate, search find look lookup query locate, update edit change modify set rename move mark,
delete remove drop trash archive destroy purge, send post notify tell share reply, run execute invoke trigger call start,
stop cancel kill abort terminate, close resolve done finish complete status, undo revert rollback restore,
upload put store save, navigate go visit open load, type fill enter input, choose select pick, log record track,
issue ticket bug task story, pr pull mr merge, diff change patch, repo repository, ci workflow pipeline build job,
log output console, error exception crash failure fail, database db sql postgres mysql sqlite, row record entry data,
message chat conversation dm, email mail inbox, meeting event appointment calendar schedule, available free busy,
doc document documentation page note wiki article, file readme attachment, folder directory dir, url link address site,
web online internet, image picture photo screenshot, user member person people account, field input element form,
spreadsheet sheet excel, k8s kubernetes kubectl cluster, js javascript, size width height resize, viewport window screen,
cost bill spend price, payment charge money pay refund, time hour duration, recent latest last history,
slow performance latency time, secret password credential token, config configuration setting, deploy release rollout`
  .split(",")
  .map((group) => group.trim().split(" "));
