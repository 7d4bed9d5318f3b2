import { expect, test } from "vitest";
import { shorten, withoutIcons } from "../../client/plain-text";
import { forNotification } from "../../server/protocol/notifications";

test("a link in a user's text is no link in a notification, and reads the same", () => {
  const text = "step [a](command:x) [b]](https://example.com)";
  expect(forNotification(text)).not.toContain("](");
  expect(forNotification(text).replaceAll("\u200b", "")).toBe(text);
});

test("an icon's name stays text", () => {
  expect(withoutIcons("$(check) $(x)")).not.toContain("$(");
});

test.each([
  ["abcde", "abcde"],
  ["abcdef", "abcd…"],
  ["a\nb\tc", "a b c"],
  ["😀".repeat(5), "😀".repeat(5)],
  ["😀".repeat(6), "😀😀😀😀…"],
])("%j is shortened to %j", (text, expected) => {
  expect(shorten(text, 5)).toBe(expected);
});
