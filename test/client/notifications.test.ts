import { expect, test } from "vitest";
import { forLabel, forNotification } from "../../server/protocol/text";

test("a link in a user's text is no link in a notification, and reads the same", () => {
  const text = "step [a](command:x) [b]](https://example.com)";
  expect(forNotification(text)).not.toContain("](");
  expect(forNotification(text).replaceAll("\u200b", "")).toBe(text);
});

test("a label keeps an icon's name as text, on one line", () => {
  expect(forLabel("$(check)\n$(x)")).toBe("$\u200b(check) $\u200b(x)");
});
