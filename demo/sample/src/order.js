import { findProduct } from "./catalog.js";
import { bulkPercent, takeOff } from "./discounts.js";

const FREE_SHIPPING_FROM = 5000;
const SHIPPING_PER_KILO = 300;

/** Prices an order such as `{ tea: 2, mug: 1 }`, in cents. */
export function priceOrder(quantities) {
  let goods = 0;
  let grams = 0;
  for (const [sku, quantity] of Object.entries(quantities)) {
    const { price, weight } = findProduct(sku);
    goods += takeOff(price * quantity, bulkPercent(quantity));
    grams += weight * quantity;
  }
  const shipping = goods >= FREE_SHIPPING_FROM ? 0 : Math.ceil(grams / 1000) * SHIPPING_PER_KILO;
  return { goods, shipping, total: goods + shipping };
}
