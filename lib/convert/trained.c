#include "convert/trained.h"

#include "output/folder.h"

#include <string.h>

bool wp_read_trained(const wp_conversion_plan *plan, wp_manifest *trained, size_t *length,
                     wp_error *error)
{
    *trained = (wp_manifest){0};
    if (wp_job_share(plan->job) != NULL || wp_split_is_wanted(&plan->splits[WP_SPLIT_TRAIN])) {
        return true; // A share has no folder.
    }
    const wp_folder folder = {.storage = wp_job_storage(plan->job),
                              .path = plan->output->output_dir};
    wp_manifest_name name = wp_manifest_name_of(WP_SPLIT_TRAIN);
    if (!wp_folder_check(&folder, error) ||
        !wp_folder_read_manifest(&folder, name.text, trained, error)) {
        return false;
    }
    const char *command = wp_manifest_command(trained);
    if (command == NULL || strcmp(command, plan->command) != 0) {
        wp_manifest_free(trained);
    }
    size_t recorded = wp_manifest_count(trained, "max_seq_length");
    if (recorded == 0 || wp_job_given(plan->job, "max_seq_length") != NULL) {
        return true;
    }
    if (recorded > WP_MAX_SEQUENCE_LENGTH) {
        return wp_fail(error, WP_ERROR_DATA, "%s in %s: max_seq_length is out of range", name.text,
                       folder.path);
    }
    *length = recorded;
    return true;
}

bool wp_take_trained_length(const wp_conversion_plan *plan, size_t *length, wp_error *error)
{
    wp_manifest trained;
    bool ok = wp_read_trained(plan, &trained, length, error);
    wp_manifest_free(&trained);
    return ok;
}
