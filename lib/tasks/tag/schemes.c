#include "tasks/tag/schemes.h"

#include "base/buffer.h"
#include "base/text.h"

typedef struct scheme {
    const wp_map *names;
    bool is_bare;   // All tags are positions, or O. Otherwise an S may be a part of speech.
    bool has_ends;  // The last word of an entity has a tag of its own.
    wp_buffer name; // The latest tag's, in which other positions are tried.
} scheme;

static bool is_one_of(char letter, const char *letters)
{
    return letter != '\0' && strchr(letters, letter) != NULL;
}

// In capitals, or 0 if the name has none.
static char position_of(const scheme *self, wp_text name)
{
    bool has_place =
        name.length == 1 ? self->is_bare : name.length > 2 && is_one_of(name.data[1], "-_");
    return has_place && is_one_of(name.data[0], "BIMELSUbimelsu") ? (char)(name.data[0] & ~' ')
                                                                  : (char)0;
}

// The tag of the same type in the first of these positions that the set has, or -1.
static int32_t find_sibling(scheme *self, const char *positions)
{
    char *letter = &self->name.data[0];
    for (; *positions != '\0'; positions++) {
        *letter = (char)(*positions | (*letter & ' '));
        size_t number = wp_map_find(self->names, wp_buffer_text(&self->name));
        if (number != WP_NOT_IN_MAP) {
            return (int32_t)number;
        }
    }
    return -1;
}

static wp_piece_tags spread(scheme *self, char position, int32_t own)
{
    bool begins = is_one_of(position, "BSU");
    bool ends = self->has_ends && is_one_of(position, "ELSU");
    int32_t inside = find_sibling(self, "IM");
    wp_piece_tags tags = {
        .first = begins ? find_sibling(self, "B") : inside,
        .middle = inside,
        .last = ends ? find_sibling(self, "EL") : inside,
    };
    bool is_whole = tags.first >= 0 && tags.last >= 0;
    return is_whole ? tags : (wp_piece_tags){.first = own, .middle = -1, .last = -1};
}

bool wp_find_piece_tags(const wp_map *names, wp_piece_tags *tags, wp_error *error)
{
    scheme self = {.names = names, .is_bare = true};
    for (size_t i = 0; i < names->count; i++) {
        wp_text name = wp_map_key(names, i);
        self.is_bare &= name.length == 1 && is_one_of(name.data[0], "OBIMELSUobimelsu");
    }
    for (size_t i = 0; i < names->count; i++) {
        self.has_ends |= is_one_of(position_of(&self, wp_map_key(names, i)), "EL");
    }
    bool ok = true;
    for (int32_t own = 0; ok && (size_t)own < names->count; own++) {
        wp_text name = wp_map_key(names, (size_t)own);
        char position = position_of(&self, name);
        self.name.length = 0;
        ok = wp_buffer_append(&self.name, name.data, name.length, error);
        tags[own] =
            ok && position != 0 ? spread(&self, position, own) : (wp_piece_tags){own, own, own};
    }
    wp_buffer_free(&self.name);
    return ok;
}
