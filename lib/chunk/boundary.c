#include "chunk/boundary.h"

#include "chunk/sentences.h"

wp_boundary wp_boundary_before(wp_text text, const wp_tokens *tokens, size_t index)
{
    // Of the gap between the two tokens.
    size_t start = tokens->spans[index - 1].end;
    size_t end = tokens->spans[index].start;
    if (end < start || start == 0 || end == text.length) {
        return WP_NO_BOUNDARY;
    }
    if (tokens->words[index] == tokens->words[index - 1]) {
        return WP_BOUNDARY_PIECE;
    }
    // Most places are a space, or nothing, after a letter.
    bool follows_letter = (uint8_t)((text.data[start - 1] | 0x20) - 'a') <= 'z' - 'a';
    if (follows_letter & (end == start + (text.data[start] == ' '))) {
        return end > start ? WP_BOUNDARY_SPACE : WP_BOUNDARY_WORD;
    }
    wp_gap gap = wp_gap_between(text, start, end);
    if (gap.line_breaks >= 2) {
        return WP_BOUNDARY_PARAGRAPH;
    }
    if (wp_ends_sentence(text, gap)) {
        return gap.line_breaks > 0 ? WP_BOUNDARY_LAST_SENTENCE : WP_BOUNDARY_SENTENCE;
    }
    return gap.has_space ? WP_BOUNDARY_SPACE : WP_BOUNDARY_WORD;
}

wp_boundary wp_boundary_in_outline(wp_boundary boundary, wp_outline_role role)
{
    static const struct {
        wp_boundary least;
        wp_boundary most;
    } ranges[] = {
        [WP_IN_TEXT] = {WP_BOUNDARY_WORD, WP_BOUNDARY_PARAGRAPH},
        [WP_STARTS_LINE] = {WP_BOUNDARY_LINE, WP_BOUNDARY_PARAGRAPH},
        [WP_STARTS_ROW] = {WP_BOUNDARY_ROW, WP_BOUNDARY_PARAGRAPH},
        [WP_STARTS_SECTION] = {WP_BOUNDARY_PARAGRAPH, WP_BOUNDARY_PARAGRAPH},
        [WP_AFTER_HEADING] = {WP_BOUNDARY_HEADING_WORD, WP_BOUNDARY_HEADING_SPACE},
        [WP_BESIDE_CODE] = {WP_BOUNDARY_PARAGRAPH, WP_BOUNDARY_PARAGRAPH},
        [WP_IN_CODE] = {WP_BOUNDARY_WORD, WP_BOUNDARY_SPACE},
        [WP_STARTS_CODE_LINE] = {WP_BOUNDARY_ROW, WP_BOUNDARY_CODE_PARAGRAPH},
    };
    if (boundary <= WP_BOUNDARY_PIECE) {
        return boundary;
    }
    if (boundary == WP_BOUNDARY_WORD || boundary < ranges[role].least) {
        return ranges[role].least;
    }
    return boundary < ranges[role].most ? boundary : ranges[role].most;
}
