// The JavaScript module's own work: arguments, errors and memory.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import test from "node:test";
import { Tokenizer } from "../../dist/wasm/wordpiece.mjs";

const VOCAB = "[PAD]\n[UNK]\n[CLS]\n[SEP]\na\nb\n##b\n.\nsupercalifragilistic\n";
const tokenizer = await Tokenizer.load(VOCAB);

test("a pair is laid out and truncated", () => {
  const { ids, typeIds, offsets } = tokenizer.encode("a a a", { pair: "😀 b", maxLength: 7 });
  assert.deepEqual([...ids], [2, 4, 4, 3, 1, 5, 3]);
  assert.deepEqual([...typeIds], [0, 0, 0, 0, 1, 1, 1]);
  assert.deepEqual([...offsets], [0, 0, 0, 1, 2, 3, 0, 0, 0, 2, 3, 4, 0, 0]);
  assert.deepEqual([...tokenizer.encode("", { pair: "" }).ids], [2, 3, 3]);
});

test("a lone surrogate is one unit", () => {
  const { offsets } = tokenizer.encode("\ud800 a", { addSpecialTokens: false });
  assert.deepEqual([...offsets], [2, 3]);
});

test("tokens are looked up and decoded", () => {
  assert.deepEqual([tokenizer.size, tokenizer.id("##b"), tokenizer.token(6)], [9, 6, "##b"]);
  for (const id of [-1, 9, 0.5, 2 ** 32]) assert.equal(tokenizer.token(id), undefined);
  assert.equal(tokenizer.id(""), undefined);
  assert.equal(tokenizer.decode([2, 4, 6, 7, 3], { skipSpecialTokens: true }), "ab.");
  assert.equal(tokenizer.decode(Int32Array.of(8)), "supercalifragilistic");
  assert.equal(tokenizer.decode([]), "");
});

test("a document is cut into chunks that leave room for a prefix", () => {
  assert.deepEqual(tokenizer.chunk("😀 a. A b.", { maxTokens: 7, prefix: "b " }), [
    { text: "😀 a.", start: 0, end: 5, tokenCount: 6 },
    { text: "A b.", start: 6, end: 10, tokenCount: 6 },
  ]);
  assert.equal(tokenizer.chunk("a ".repeat(300))[0].tokenCount, 256);
  assert.deepEqual(tokenizer.chunk(""), []);
  assert.throws(() => tokenizer.chunk("a", { maxTokens: 4, overlap: 2 }), /no room/);
});

test("options reach the tokenizer", async () => {
  const wasm = readFileSync(new URL("../../dist/wasm/wordpiece.wasm", import.meta.url));
  const other = await Tokenizer.load(VOCAB, { dialect: "huggingface", lowerCase: false, wasm });
  assert.deepEqual([...other.encodeFlat(["A [SEP]"]).ids], [1, 3]);
  assert.deepEqual([...tokenizer.encodeFlat(["A [SEP]"]).ids], [4, 1, 1, 1]);
  const folder = { "vocab.txt": VOCAB, "tokenizer_config.json": '{"do_lower_case": false}' };
  assert.deepEqual([...(await Tokenizer.load(folder)).encodeFlat(["A a [SEP]"]).ids], [1, 4, 3]);
});

test("results outlive the growth of memory", () => {
  const early = tokenizer.encode("a");
  const { ids, rowStarts } = tokenizer.encodeFlat(["", "a ".repeat(3e6), "", "b"]);
  assert.deepEqual([...rowStarts], [0, 0, 3e6, 3e6, 3e6 + 1]);
  assert.deepEqual([ids[0], ids.at(-1), ...early.ids], [4, 5, 2, 4, 3]);
  assert.deepEqual([...tokenizer.encodeFlat([]).rowStarts], [0]);
});

test("bad input is refused, and the tokenizer goes on", async () => {
  await assert.rejects(Tokenizer.load('{"model": {"type": "BPE"}}'), /BPE/);
  await assert.rejects(Tokenizer.load(VOCAB, { dialect: "gpt" }), /bert or huggingface/);
  assert.throws(() => tokenizer.encode(null), TypeError);
  assert.throws(() => tokenizer.encodeFlat("a"), TypeError);
  assert.throws(() => tokenizer.encode("a", { maxLength: -1 }), RangeError);
  assert.throws(() => tokenizer.encode("a", { maxLength: 1 }), /special tokens/);
  assert.throws(() => tokenizer.decode([99]), /99/);
  assert.throws(() => tokenizer.decode([1.5]), RangeError);
  assert.deepEqual([...tokenizer.encode("b").ids], [2, 5, 3]);
});

test("no argument is ignored", async () => {
  assert.throws(() => tokenizer.encode("a", "b"), /must be an object, which may have pair/);
  assert.throws(() => tokenizer.encode("a", { max_length: 8 }), /no option max_length/);
  assert.throws(() => tokenizer.decode([2], true), /must be an object/);
  assert.throws(() => tokenizer.decode(2), /must be an array/);
  await assert.rejects(Tokenizer.load(VOCAB, { do_lower_case: false }), /no option do_lower_case/);
  const parsed = { "vocab.txt": VOCAB, "tokenizer_config.json": { do_lower_case: false } };
  for (const model of [undefined, new Blob([VOCAB]), parsed]) {
    await assert.rejects(Tokenizer.load(model), /must be a string, a Uint8Array or an ArrayBuffer/);
  }
});

test("a lone vocabulary with marks must be told whether to strip them", async () => {
  const vocabulary = ["[UNK]", "[CLS]", "[SEP]", "e", ..."éáàâäèêëíì"].join("\n");
  await assert.rejects(Tokenizer.load(vocabulary), /10 entries have accents/);
  for (const [stripAccents, id] of [[true, 3], [false, 4]]) {
    const tokenizer = await Tokenizer.load(vocabulary, { stripAccents });
    assert.deepEqual([...tokenizer.encode("É").ids], [1, id, 2]);
  }
});
