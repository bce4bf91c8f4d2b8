#include "encode/window.h"

void wp_truncate_pair(wp_dialect dialect, size_t lengths[2], size_t room)
{
    if (lengths[0] + lengths[1] <= room) {
        return;
    }
    size_t longer = lengths[0] > lengths[1] ? 0 : 1;
    if (lengths[1 - longer] <= room / 2) {
        lengths[longer] = room - lengths[1 - longer];
        return;
    }
    // Both are cut. BERT gives an odd slot to the first, and `tokenizers` to the longer.
    size_t favoured = dialect == WP_DIALECT_BERT ? 0 : longer;
    lengths[1 - favoured] = room / 2;
    lengths[favoured] = room - room / 2;
}
