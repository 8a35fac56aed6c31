/** Buying at least `quantity` of one product takes `percent` off its price. The largest comes first. */
const BULK_DISCOUNTS = [
  { quantity: 50, percent: 20 },
  { quantity: 10, percent: 10 },
];

export function bulkPercent(quantity) {
  return BULK_DISCOUNTS.find((discount) => quantity > discount.quantity)?.percent ?? 0;
}

export function takeOff(cents, percent) {
  return Math.round((cents * (100 - percent)) / 100);
}
