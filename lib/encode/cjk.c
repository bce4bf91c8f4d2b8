#include "encode/cjk.h"

#include "base/cpu.h"

bool wp_cjk_portable(const wp_cjk_table *table, const char *characters, size_t count, int32_t *ids)
{
    int32_t signs = 0;
    for (size_t i = 0; i < count; i++) {
        ids[i] = table->ids_plus_one[wp_cjk_code(characters + i * WP_CJK_SIZE)] - 1;
        signs |= ids[i];
    }
    return signs >= 0;
}

wp_cjk_kernel *wp_cjk_for(unsigned cpu_features)
{
#if defined(__x86_64__)
    if (cpu_features & WP_CPU_AVX2) {
        return wp_cjk_avx2;
    }
#endif
    (void)cpu_features;
    return wp_cjk_portable;
}
