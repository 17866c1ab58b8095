import { expect, test } from "vitest";
import { isLoopback } from "../../src/runtime/addresses.ts";

test.for([
  ["http://localhost:8080", true],
  ["http://127.0.10.1/", true],
  ["http://[::1]:1", true],
  ["http://localhost.example.com", false],
  ["http://notlocalhost", false],
  ["http://127.0.0.1.example.com", false],
  ["http://127.0.0.1@example.com", false],
  ["127.0.0.1", false],
])("%s is this machine: %s", ([url, expected]) => {
  expect(isLoopback(url)).toBe(expected);
});
