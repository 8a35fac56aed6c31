import assert from "node:assert/strict";
import { test } from "node:test";
import { priceOrder } from "../src/order.js";

test("a small order pays for shipping", () => {
  assert.deepEqual(priceOrder({ tea: 2, mug: 1 }), { goods: 2500, shipping: 300, total: 2800 });
});

test("nine mugs get no discount", () => {
  assert.equal(priceOrder({ mug: 9 }).total, 10800);
});

test("ten mugs get 10% off", () => {
  assert.equal(priceOrder({ mug: 10 }).total, 10800);
});

test("an unknown product is refused", () => {
  assert.throws(() => priceOrder({ spoon: 1 }), /Unknown product: spoon/);
});
