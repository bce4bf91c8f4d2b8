#include "model/template.h"

void wp_standard_templates(bool roberta, int32_t cls, int32_t sep, wp_template templates[2])
{
    int32_t second_type = roberta ? 0 : 1;
    templates[0] = (wp_template){.specials = {{1, {cls}, {0}}, {1, {sep}, {0}}}};
    templates[1] = (wp_template){
        .specials = {{1, {cls}, {0}},
                     {roberta ? 2 : 1, {sep, sep}, {0}},
                     {1, {sep}, {second_type}}},
        .text_type_ids = {0, second_type},
        .types_overflow = true,
    };
}
