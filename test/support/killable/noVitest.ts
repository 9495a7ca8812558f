// Stands in for Vitest in the child, which shares the tests' helpers but is no test.
import assert from "node:assert";

export const onTestFinished = () => undefined;
export const expect = (actual) => ({ toEqual: (expected) => assert.deepEqual(actual, expected) });
