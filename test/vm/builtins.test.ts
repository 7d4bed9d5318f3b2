import { expect, test } from "vitest";
import { BUILTINS } from "../../server/language/builtins";
import { run, shown } from "./harness";

const NAN = 'match float_parse("nan") { Some(x) => x, None => 0.0 }';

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
  ['[string_trim(" a"), int_to_string(list_len(list_append([1], 2)))]', '["a", "2"]'],
  ["[int_to_float(-3), int_to_float(9007199254740993)]", "[-3.0, 9007199254740992.0]"],
  ["[float_round(2.5), float_round(-2.5), float_round(0.49999999999999994), float_round(-0.2)]", "[3, -3, 0, 0]"],
  ["float_round(-9223372036854775808.0)", "-9223372036854775808"],
  ["float_round(9223372036854775808.0)", "integer overflow in `float_round`"],
  [`float_round(${NAN})`, "`float_round` got NaN, which has no nearest Int"],
  ["[list_range(-1, 2), list_range(2, 2), list_range(3, -9223372036854775807)]", "[[-1, 0, 1], [], []]"],
  ["list_range(9007199254740991, 9007199254740994)", "[9007199254740991, 9007199254740992, 9007199254740993]"],
  ["list_range(-9223372036854775807, 9223372036854775807)", "List too large (max 10000000 items)"],
  [
    "{ let a = [1, 2, 3] [list_slice(a, -5, 2), list_slice(a, 1, 9223372036854775807), list_slice(a, 2, 1)] }",
    "[[1, 2], [2, 3], []]",
  ],
  ["{ let a = [1, 2, 3] [list_push(list_slice(a, 0, 2), 9), a] }", "[[1, 2, 9], [1, 2, 3]]"],
  ["list_slice(list_concat(list_range(0, 99), list_range(99, 200)), 98, 101)", "[98, 99, 100]"],
  [`[list_contains([[1], [2]], [2]), list_contains([], "a"), list_contains([${NAN}], ${NAN})]`, "[true, false, false]"],
  ['list_sort(["😀", "b", "ｚ", "B", ""])', '["", "B", "b", "ｚ", "😀"]'],
  ["list_sort([10, 9007199254740993, -1, 9007199254740992, 9])", "[-1, 9, 10, 9007199254740992, 9007199254740993]"],
  [`list_sort([${NAN}, 0.0, 2.0, ${NAN}, -0.0, -1.0])`, "[-1.0, 0.0, -0.0, 2.0, NaN, NaN]"],
  ["list_sort([])", "[]"],
  ['[list_sort_by(["cc", "b", "aa", "a"], size), list_sort_by([], size)]', '[["b", "a", "cc", "aa"], []]'],
  ['[string_find("éab", "b"), string_find("a", "z"), string_find("a", "")]', "[Some(3), None, Some(0)]"],
  ['url_encode("a b/é!*\'()~_-.\n")', '"a%20b%2F%C3%A9%21%2A%27%28%29~_-.%0A"'],
  ["[time_format(-1), time_format(-62167219200000)]", '["1969-12-31T23:59:59.999Z", "0000-01-01T00:00:00.000Z"]'],
  ["time_format(253402300800000)", "`time_format` got a time outside the years 0 to 9999"],
  [
    '[time_parse("1970-01-01t01:30:00.1239+01:30"), time_parse("1969-12-31 23:00:00.5-01:00")]',
    "[Some(123), Some(500)]",
  ],
  [
    '[time_parse("0001-01-01T00:00:00z"), time_parse("1990-12-31T15:59:60-08:00")]',
    "[Some(-62135596800000), Some(662688000000)]",
  ],
  [
    '[time_parse("2023-02-29T00:00:00Z"), time_parse("2023-13-01T00:00:00Z"), time_parse("2023-01-01T24:00:00Z")]',
    "[None, None, None]",
  ],
  [
    '[time_parse("2023-01-01T12:00:60Z"), time_parse("2023-01-01T12:00:00"), time_parse("2023-01-01")]',
    "[None, None, None]",
  ],
  ['json_encode({"b": [2.0], "a": []})', '"{\\"a\\":[],\\"b\\":[2.0]}"'],
  ['[json_decode("1"), json_get("[2]", "/0"), Ok(3)]', "[Ok(1), Ok(2), Ok(3)]"],
].map(([expression, expected]) => [expression.replace(/~(?=[a-z])/g, "__builtin_"), expected]);

test.each(CASES)("%s", async (expression, expected) => {
  expect(await shown(expression, "fn size(text: String) -> Int { string_len(text) }")).toBe(expected);
});

test("every pure builtin has a case", () => {
  const untested = BUILTINS.filter(
    ({ name, capability }) => !capability && !CASES.some(([text]) => text.includes(`${name}(`)),
  );
  expect(untested).toEqual([]);
});

test("a sort's key function is denied any effect, whatever its caller declares", async () => {
  const { text, handled } = await run(`fn noisy(n: Int) -> Int !{random} { random_int(0, n) }
    fn main() -> List<Int> !{random} { list_sort_by([1, 2], noisy) }`);
  expect([text, handled]).toEqual(["capability denied: random (the function `list_sort_by` does not declare it)", []]);
});

test("the user's functions, locals and types win over the names that the reference lacks", async () => {
  const { text } = await run(`type NetReply { ok: Int }
    fn string_len(text: String) -> Int { 10 }
    fn net_send(reply: NetReply) -> Int { reply.ok }
    fn main() -> List<Int> {
      let json_encode = string_len
      [string_len("a"), __builtin_string_len("a"), json_encode("a"), net_send(NetReply { ok: 3 })]
    }`);
  expect(text).toBe("[10, 1, 10, 3]");
});

test("a builtin record is built, read and answered like any other", async () => {
  const source = `fn status(reply: NetReply) -> Int { reply.status }
    fn main() -> NetReply !{net.fetch} {
      match net_send("u", "GET", "", {}) {
        Ok(reply) => NetReply { ..reply, status: status(reply) + 1 },
        Err(why) => NetReply { status: 0, headers: {}, body: why },
      }
    }`;
  const { text } = await run(source, { handle: () => ({ Ok: { status: 200, headers: { a: "b" }, body: "c" } }) });
  expect(text).toBe('NetReply { status: 201, headers: {"a": "b"}, body: "c" }');
});
