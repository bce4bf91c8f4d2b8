#include "model/parts/parts.h"

#include "basic/normalize.h"

#include <stdlib.h>
#include <utf8proc.h>

enum { FIRST_MARK = 0x300, LONGEST_EXPANSION = 18 }; // That of U+FDFA in NFKD.

static const wp_rules lowering = {.dialect = WP_DIALECT_HUGGINGFACE, .lower_case = true};

static unsigned classes_of(uint32_t code)
{
    return wp_char_classes(WP_DIALECT_HUGGINGFACE, code);
}

// The normalizers of `tokenizers` have the tables of Unicode 9. There, these do not decompose.
typedef struct outdated_range {
    uint32_t first;
    uint32_t last;
    bool is_mark;
} outdated_range;

static const outdated_range outdated_ranges[] = {
#include "model/parts/outdated_ranges.inc"
};

static int compare_with_range(const void *key, const void *item)
{
    uint32_t code = *(const uint32_t *)key;
    const outdated_range *range = item;
    return code < range->first ? -1 : code > range->last;
}

static const outdated_range *find_outdated(uint32_t code)
{
    return bsearch(&code, outdated_ranges, WP_COUNT_OF(outdated_ranges), sizeof *outdated_ranges,
                   compare_with_range);
}

static bool is_mark(uint32_t code)
{
    if (code < FIRST_MARK) {
        return false;
    }
    const outdated_range *outdated = find_outdated(code);
    utf8proc_category_t category = utf8proc_category((int32_t)code);
    return outdated != NULL ? outdated->is_mark
                            : category >= UTF8PROC_CATEGORY_MN && category <= UTF8PROC_CATEGORY_ME;
}

static bool reserve_letters(wp_letters *letters, size_t needed, wp_error *error)
{
    return WP_RESERVE(letters->codes, letters->capacity, needed, error) &&
           WP_RESERVE(letters->origins, letters->origin_capacity, needed, error);
}

static void put_letter(wp_letters *letters, uint32_t code, wp_span origin)
{
    letters->codes[letters->count] = code;
    letters->origins[letters->count++] = origin;
}

// ---- Normalizers that take one letter at a time.

// Writes what the letter becomes, and returns the count.
static size_t map_letter(wp_normalizer normalizer, uint32_t code,
                         uint32_t results[WP_LONGEST_DECOMPOSITION])
{
    results[0] = code;
    switch (normalizer) {
    case WP_LOWERCASE:
        return code >= 'a' && code <= 'z' ? 1 : wp_decompose(&lowering, code, results);
    case WP_STRIP_MARKS:
        return !is_mark(code);
    case WP_STRIP_NONSPACING_MARKS:
        return !(classes_of(code) & WP_CHAR_ACCENT);
    case WP_CLEAN:
        results[0] = classes_of(code) & WP_CHAR_SPACE ? ' ' : code;
        return !(classes_of(code) & WP_CHAR_DELETED);
    case WP_PAD_IDEOGRAPHS:
        if (!(classes_of(code) & WP_CHAR_IDEOGRAPH)) {
            return 1;
        }
        results[0] = results[2] = ' ';
        results[1] = code;
        return 3;
    default:
        return 1;
    }
}

static bool map_letters(wp_normalizer normalizer, const wp_letters *from, wp_letters *to,
                        wp_error *error)
{
    for (size_t i = 0; i < from->count; i++) {
        uint32_t results[WP_LONGEST_DECOMPOSITION] = {0};
        size_t count = map_letter(normalizer, from->codes[i], results);
        if (!reserve_letters(to, to->count + count, error)) {
            return false;
        }
        for (size_t j = 0; j < count; j++) {
            put_letter(to, results[j], from->origins[i]);
        }
    }
    return true;
}

// ---- The four normal forms. utf8proc's own cannot say where a letter came from.

typedef struct wp_decomposed {
    uint32_t code;
    uint32_t combining_class;
    size_t place;        // Before marks are sorted.
    size_t source_count; // 1 for a letter's first part, and 0 for the others. Composing adds them.
} decomposed;

static size_t decompose_letter(uint32_t code, bool is_compatible, int32_t parts[LONGEST_EXPANSION])
{
    parts[0] = (int32_t)code;
    if (code < 0x80 || !(is_compatible || (classes_of(code) & WP_CHAR_IN_NFD))) {
        return 1;
    }
    utf8proc_option_t options = UTF8PROC_DECOMPOSE | (is_compatible ? UTF8PROC_COMPAT : 0);
    utf8proc_ssize_t count =
        utf8proc_decompose_char((int32_t)code, parts, LONGEST_EXPANSION, options, NULL);
    if (parts[0] != (int32_t)code && find_outdated(code) != NULL) {
        parts[0] = (int32_t)code;
        return 1;
    }
    return wp_min((size_t)count, LONGEST_EXPANSION);
}

static bool decompose(wp_parts_work *work, bool is_compatible, size_t *count, wp_error *error)
{
    for (size_t i = 0; i < work->letters.count; i++) {
        int32_t parts[LONGEST_EXPANSION];
        size_t part_count = decompose_letter(work->letters.codes[i], is_compatible, parts);
        if (!WP_RESERVE(work->decomposed, work->decomposed_capacity, *count + part_count, error)) {
            return false;
        }
        for (size_t j = 0; j < part_count; j++, ++*count) {
            uint32_t code = (uint32_t)parts[j];
            unsigned mark_class = code < FIRST_MARK ? 0 : wp_combining_class(&lowering, code);
            work->decomposed[*count] = (decomposed){code, mark_class, *count, j == 0};
        }
    }
    return true;
}

static int by_class_and_place(const void *left_item, const void *right_item)
{
    const decomposed *left = left_item;
    const decomposed *right = right_item;
    if (left->combining_class != right->combining_class) {
        return left->combining_class < right->combining_class ? -1 : 1;
    }
    return left->place < right->place ? -1 : left->place > right->place;
}

static void sort_marks(decomposed *parts, size_t count)
{
    for (size_t start = 0, end = 0; start < count; start = ++end) {
        while (end < count && parts[end].combining_class != 0) {
            end++;
        }
        if (end - start > 1) {
            qsort(parts + start, end - start, sizeof *parts, by_class_and_place);
        }
    }
}

// Makes `*starter` the letter that the two compose to, if there is one.
static bool compose_pair(uint32_t *starter, uint32_t next)
{
    enum { BEFORE_TRAILING_JAMO = 0x11A7 }; // utf8proc takes it for one, and swallows it.
    int32_t pair[] = {(int32_t)*starter, (int32_t)next};
    bool composes = next >= FIRST_MARK && next != BEFORE_TRAILING_JAMO &&
                    utf8proc_normalize_utf32(pair, 2, UTF8PROC_COMPOSE | UTF8PROC_STABLE) == 1 &&
                    (classes_of((uint32_t)pair[0]) & WP_CHAR_IN_NFD);
    *starter = composes ? (uint32_t)pair[0] : *starter;
    return composes;
}

// Returns the number of letters left.
static size_t compose(decomposed *parts, size_t count)
{
    size_t kept = 0;
    decomposed *starter = NULL;
    for (size_t i = 0; i < count; i++) {
        bool reaches_starter =
            starter != NULL && (starter == &parts[kept - 1] ||
                                parts[kept - 1].combining_class < parts[i].combining_class);
        if (reaches_starter && compose_pair(&starter->code, parts[i].code)) {
            starter->source_count += parts[i].source_count;
        } else {
            starter = parts[i].combining_class == 0 ? &parts[kept] : starter;
            parts[kept++] = parts[i];
        }
    }
    return kept;
}

// As in `tokenizers`, origins are dealt out in order, even where marks have moved, and a composed
// letter has only the first of its origins.
static bool to_normal_form(wp_normalizer form, wp_parts_work *work, wp_error *error)
{
    size_t count = 0;
    if (!decompose(work, form == WP_NFKC || form == WP_NFKD, &count, error) ||
        !reserve_letters(&work->spare, count, error)) {
        return false;
    }
    sort_marks(work->decomposed, count);
    if (form == WP_NFC || form == WP_NFKC) {
        count = compose(work->decomposed, count);
    }
    for (size_t i = 0, dealt = 0; i < count; dealt += work->decomposed[i++].source_count) {
        size_t source = dealt - (work->decomposed[i].source_count == 0 && dealt > 0);
        put_letter(&work->spare, work->decomposed[i].code, work->letters.origins[source]);
    }
    return true;
}

// ---- A whole text.

// Printable ASCII is most text, and only lower-casing changes it. Returns false for any other.
static bool normalize_printable(const wp_parts *parts, wp_text text, wp_letters *letters)
{
    bool lowers = false;
    for (size_t i = 0; i < parts->normalizer_count; i++) {
        lowers |= parts->normalizers[i] == WP_LOWERCASE;
    }
    for (size_t i = 0; i < text.length; i++) {
        uint32_t code = (uint8_t)text.data[i];
        if (code < ' ' || code > '~') {
            return false;
        }
        letters->codes[i] = code + (lowers & (code - 'A' <= 'Z' - 'A')) * (uint32_t)('a' - 'A');
        letters->origins[i] = (wp_span){(uint32_t)i, (uint32_t)i + 1};
    }
    letters->count = text.length;
    return true;
}

bool wp_parts_normalize(const wp_parts *parts, wp_text text, wp_parts_work *work, wp_error *error)
{
    work->letters.count = 0;
    if (!reserve_letters(&work->letters, text.length, error)) {
        return false;
    }
    if (normalize_printable(parts, text, &work->letters)) {
        return true;
    }
    for (size_t index = 0; index < text.length;) {
        wp_char next = wp_text_char_at(text, index);
        if (next.code != WP_INVALID_CHAR) {
            wp_span origin = {(uint32_t)index, (uint32_t)(index + next.size)};
            put_letter(&work->letters, next.code, origin);
        }
        index += next.size;
    }
    for (size_t i = 0; i < parts->normalizer_count; i++) {
        wp_normalizer normalizer = parts->normalizers[i];
        work->spare.count = 0;
        if (!(normalizer <= WP_NFKD
                  ? to_normal_form(normalizer, work, error)
                  : map_letters(normalizer, &work->letters, &work->spare, error))) {
            return false;
        }
        wp_letters result = work->spare;
        work->spare = work->letters;
        work->letters = result;
    }
    return true;
}

bool wp_parts_spell(wp_parts_work *work, wp_error *error)
{
    wp_buffer *bytes = &work->bytes;
    bytes->length = 0;
    for (size_t i = 0; i < work->letters.count; i++) {
        if (!wp_buffer_reserve(bytes, WP_UTF8_MAX_SIZE, error)) {
            return false;
        }
        bytes->length += wp_utf8_encode(work->letters.codes[i], bytes->data + bytes->length);
    }
    return true;
}

// ---- The caller's settings.

// Returns whether the normalizer is there afterwards.
static bool keep_unless_off(wp_parts *parts, wp_normalizer normalizer, wp_switch setting)
{
    bool is_there = false;
    size_t kept = 0;
    for (size_t i = 0; i < parts->normalizer_count; i++) {
        if (parts->normalizers[i] != normalizer || setting != WP_OFF) {
            is_there |= parts->normalizers[i] == normalizer;
            parts->normalizers[kept++] = parts->normalizers[i];
        }
    }
    parts->normalizer_count = kept;
    return is_there;
}

static void apply_setting(wp_parts *parts, wp_normalizer normalizer, wp_switch *setting)
{
    if (keep_unless_off(parts, normalizer, *setting)) {
        *setting = WP_ON;
    } else if (*setting != WP_ON) {
        *setting = WP_OFF;
    } else {
        if (normalizer == WP_STRIP_NONSPACING_MARKS) {
            parts->normalizers[parts->normalizer_count++] = WP_NFD;
        }
        parts->normalizers[parts->normalizer_count++] = normalizer;
    }
}

void wp_parts_apply_settings(wp_parts *parts, wp_tokenizer_options *settings)
{
    apply_setting(parts, WP_PAD_IDEOGRAPHS, &settings->split_cjk);
    if (keep_unless_off(parts, WP_STRIP_MARKS, settings->strip_accents)) {
        settings->strip_accents = WP_ON;
    } else {
        apply_setting(parts, WP_STRIP_NONSPACING_MARKS, &settings->strip_accents);
    }
    apply_setting(parts, WP_LOWERCASE, &settings->lower_case);
}
