#include <wordpiece/base.h>

#include <utf8proc.h>

const char *wp_version(void)
{
    return WP_VERSION_STRING;
}

const char *wp_unicode_version(void)
{
    return utf8proc_unicode_version();
}
