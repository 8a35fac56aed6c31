packages:
  - packages/*
  - test/hosts/*
autoInstallPeers: false
onlyBuiltDependencies:
  - esbuild
  - node
ignoredBuiltDependencies:
  - "@google/genai"
  - koffi
  - protobufjs
