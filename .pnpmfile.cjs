// In a checkout pi loads a package's source, with no build. A packed one holds only the bundle.
module.exports = {
  hooks: { beforePacking: (manifest) => ({ ...manifest, pi: { extensions: ["./dist/index.js"] } }) },
};
