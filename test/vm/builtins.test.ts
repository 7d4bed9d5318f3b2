import { expect, test } from "vitest";
import { BUILTINS } from "../../server/language/builtins";
import { shown } from "./harness";

/** `~` stands for `__builtin_`. */
const CASES = [
  ["list_len([])", "0"],
  ["list_get([4, 5], 1)", "5"],
  ["list_get([4, 5], 2)", "list index out of bounds: index 2, length 2"],
  ["list_get([4], -1)", "list index out of bounds: index -1, length 1"],
  ["list_get([4], 9223372036854775807)", "list index out of bounds: index 9223372036854775807, length 1"],
  ["list_get([], 0)", "list index out of bounds: index 0, length 0"],
  ["{ let a = [1] [list_push(a, 2), list_push(a, 3), a] }", "[[1, 2], [1, 3], [1]]"],
  ["[~list_is_empty([]), ~list_is_empty([()])]", "[true, false]"],
  ["[~list_head([]), ~list_head([()])]", "[None, Some(())]"],
  ["[~list_tail([]), ~list_tail([1]), ~list_tail([1, 2])]", "[[], [], [2]]"],
  ["{ let a = [1, 2] [~list_reverse(a), a] }", "[[2, 1], [1, 2]]"],
  ["{ let a = [1, 2] [~list_concat(a, a), ~list_concat([], a), a] }", "[[1, 2, 1, 2], [1, 2], [1, 2]]"],
  ['[parse_int("\u0085+07\u3000"), parse_int("-0"), parse_int("1e3"), parse_int("\ufeff1")]', "[7, 0, 0, 0]"],
  ['[parse_int("-9223372036854775808"), parse_int("9223372036854775808")]', "[-9223372036854775808, 0]"],
  ['[try_parse_int(" 5 "), try_parse_int(" é ")]', '[Ok(5), Err("invalid integer:  é ")]'],
  ['[~int_parse("3"), ~int_parse("3\\n"), ~int_parse("-"), ~int_parse("٣")]', "[Some(3), None, None, None]"],
  ['[~float_parse("5."), ~float_parse("-.5E1"), ~float_parse("-0")]', "[Some(5.0), Some(-5.0), Some(-0.0)]"],
  ['[~float_parse("-Infinity"), ~float_parse("+NaN"), ~float_parse("1e999")]', "[Some(-inf), Some(NaN), Some(inf)]"],
  ['[~float_parse(""), ~float_parse("."), ~float_parse("0x1"), ~float_parse("1 ")]', "[None, None, None, None]"],
  ["~int_to_string(-9007199254740993)", '"-9007199254740993"'],
  ["[~float_to_string(3.0), ~float_to_string(-0.0), ~float_to_string(0.00000012)]", '["3", "-0", "0.00000012"]'],
  ["~float_to_string(1250000000000000000000000.0)", '"1250000000000000000000000"'],
  // A tie goes to the larger digit, whether that is odd or even.
  ["~float_to_string(65537.0 / 131072.0)", '"0.5000076293945313"'],
  ["[-65539.0 / 131072.0, 1.0 / 33554432.0]", "[-0.5000228881835938, 0.000000029802322387695313]"],
  ["[1125899906842624.25, 0.1 + 0.2]", "[1125899906842624.3, 0.30000000000000004]"],
  ["~bool_to_string(true)", '"true"'],
  ['~string_len("aé€😀")', "10"],
  ['[~string_chars("é😀a"), ~string_chars("")]', '[["é", "😀", "a"], []]'],
  ['[str_contains("", ""), str_contains("é", "©"), str_contains("aéb", "é")]', "[true, false, true]"],
  ['[str_starts_with("éa", "é"), str_starts_with("a", "ab")]', "[true, false]"],
  ['[~string_ends_with("aé", "é"), ~string_ends_with("a", "aa"), ~string_ends_with("", "")]', "[true, false, true]"],
  ['[~string_to_upper("maße ÿ"), ~string_to_lower("ΟΔΟΣ À")]', '["MASSE Ÿ", "οδος à"]'],
  // The last byte of `à` and of `…` is whitespace in Latin-1.
  ['[~string_trim("\u2028\\t à\u00a0"), ~string_trim(" \\n"), ~string_trim("Å")]', '["à", "", "Å"]'],
  ['[~string_join([], ","), ~string_join(["a", "", "é"], "€")]', '["", "a€€é"]'],
  ['[~string_split("", ","), ~string_split("", ""), ~string_split("éaé", "é")]', '[[""], [], ["", "a", ""]]'],
  [
    '[~string_replace("aaa", "aa", "$&"), ~string_replace("é😀", "", "-"), ~string_replace("", "", "x")]',
    '["$&a", "-é-😀-", "x"]',
  ],
  ['[~string_slice("aéz", 1, 3), ~string_slice("aéz", 1, 2), ~string_slice("aéz", 2, 4)]', '["é", "", ""]'],
  ['[~string_slice("a", -1, 1), ~string_slice("a", 0, 2), ~string_slice("a", 0, 9223372036854775807)]', '["", "", ""]'],
  ['[~map_get({"a": ()}, "a"), ~map_get({"a": ()}, "toString")]', "[Some(()), None]"],
  [
    '{ let m = {"a": 1} [~map_set(m, "a", 2), ~map_set(m, "__proto__", 3), m] }',
    '[{"a": 2}, {"__proto__": 3, "a": 1}, {"a": 1}]',
  ],
  ['{ let m = {"a": 1} [~map_remove(m, "a"), ~map_remove(m, "b"), m] }', '[{}, {"a": 1}, {"a": 1}]'],
  ['[~map_contains_key({"1": 0}, "1"), ~map_contains_key({"1": 0}, "01")]', "[true, false]"],
  ['~map_len({"a": 1, "a": 2})', "1"],
  ['~map_keys({"😀": 1, "9": 2, "ｚ": 3, "10": 4})', '["10", "9", "ｚ", "😀"]'],
  ['~map_values({"b": 1, "a": 2})', "[2, 1]"],
  ['~guard(1.0, true, "fine")', "1.0"],
  ['~guard(1, false, "née")', "output guard `née` failed [counterexample: ()]"],
  ['~debug(~debug_msg("label", "a\u001b"))', '"a\\u{1b}"'],
].map(([expression, expected]) => [expression.replaceAll("~", "__builtin_"), expected]);

test.each(CASES)("%s", async (expression, expected) => {
  expect(await shown(expression)).toBe(expected);
});

test("every pure builtin has a case", () => {
  const untested = BUILTINS.filter(
    ({ name, capability }) => !capability && !CASES.some(([text]) => text.includes(`${name}(`)),
  );
  expect(untested).toEqual([]);
});
