/** Prices are in cents, and weights in grams. */
const PRODUCTS = new Map([
  ["tea", { name: "Green tea, 100 g", price: 650, weight: 120 }],
  ["mug", { name: "Stoneware mug", price: 1200, weight: 380 }],
  ["pot", { name: "Cast-iron teapot", price: 4500, weight: 1600 }],
  ["sieve", { name: "Steel sieve", price: 400, weight: 40 }],
]);

export function findProduct(sku) {
  const product = PRODUCTS.get(sku);
  if (!product) throw new Error(`Unknown product: ${sku}`);
  return product;
}
