#include "terminal.h"

#include "base/cpu.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

static atomic_int pending_signal;
static atomic_bool is_writing;

static void die_of(int number)
{
    (void)signal(number, SIG_DFL);
    (void)raise(number);
}

// A write to a full pipe may block for ever, and a job that makes one has no files to clean up.
// A second Ctrl-C means that the user will not wait.
static void on_signal(int number)
{
    int earlier = atomic_exchange(&pending_signal, number);
    if (is_writing || (earlier == SIGINT && number == SIGINT)) {
        die_of(number);
    }
}

static void catch_signal(int number)
{
    struct sigaction action = {0};
    if (sigaction(number, NULL, &action) == 0 && action.sa_handler != SIG_IGN) {
        action = (struct sigaction){.sa_handler = on_signal};
        (void)sigaction(number, &action, NULL);
    }
}

static bool is_cancelled(void *context)
{
    (void)context;
    return pending_signal != 0;
}

static void clear_bar(wp_terminal *self)
{
    if (self->bar_is_shown) {
        (void)fputs("\r\033[K", stderr);
        self->bar_is_shown = false;
    }
}

// A line that wraps cannot be drawn over, and some terminals wrap once the last column is filled.
static int usable_columns(void)
{
    struct winsize size = {0};
    return (ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80) - 1;
}

static void draw_bar(const char *label, uint64_t done, uint64_t total)
{
    static const char filled[] = "##############################";
    int columns = usable_columns();
    char line[80];
    if (total == 0) {
        (void)snprintf(line, sizeof line, "%.20s %.0f MB", label, (double)done / 1e6);
    } else {
        size_t rest = strlen(label) + strlen(" [] 100%");
        int width = (int)wp_min(wp_max((size_t)columns, rest) - rest, strlen(filled));
        double part = done < total ? (double)done / (double)total : 1;
        (void)snprintf(line, sizeof line, "%.20s [%-*.*s] %3d%%", label, width, (int)(part * width),
                       filled, (int)(part * 100));
    }
    (void)fprintf(stderr, "\r%.*s\033[K", columns, line);
}

static void show_progress(void *context, const char *label, uint64_t done, uint64_t total)
{
    const double first_delay = 0.5;
    const double interval = 0.1;
    wp_terminal *self = context;
    if (!self->wants_progress) {
        return;
    }
    double now = wp_clock_seconds();
    if (self->next_draw == 0) {
        self->next_draw = now + first_delay;
    } else if (now >= self->next_draw) {
        draw_bar(label, done, total);
        self->bar_is_shown = true;
        self->next_draw = now + interval;
    }
}

static void print_warning(void *context, const char *line)
{
    clear_bar(context);
    (void)fprintf(stderr, "wordpiece: warning: %s\n", line);
}

static void print_summary(void *context, const char *line)
{
    clear_bar(context);
    (void)fprintf(stderr, "%s\n", line);
}

// Returns 0 or an errno.
static int write_all(const char *data, size_t size)
{
    while (size > 0 && pending_signal == 0) {
        ssize_t count = write(STDOUT_FILENO, data, size);
        if (count >= 0) {
            data += count;
            size -= (size_t)count;
        } else if (errno == EAGAIN) {
            (void)poll(&(struct pollfd){.fd = STDOUT_FILENO, .events = POLLOUT}, 1, -1);
        } else if (errno != EINTR) {
            return errno;
        }
    }
    return size > 0 ? EINTR : 0;
}

static bool write_output(void *context, const void *data, size_t size, wp_error *error)
{
    wp_terminal *self = context;
    if (self->wants_progress && isatty(STDOUT_FILENO)) {
        clear_bar(self);
        self->wants_progress = false;
    }
    is_writing = true;
    int failure = write_all(data, size);
    is_writing = false;
    if (failure == EPIPE && self->dies_of_pipes) {
        pending_signal = SIGPIPE;
    }
    return failure == 0 || wp_fail_errno(error, failure, "cannot write to standard output");
}

wp_host wp_terminal_start(wp_terminal *terminal)
{
    const char *kind = getenv("TERM");
    *terminal = (wp_terminal){
        .wants_progress = isatty(STDERR_FILENO) && (kind == NULL || strcmp(kind, "dumb") != 0),
        .dies_of_pipes = signal(SIGPIPE, SIG_IGN) != SIG_IGN,
    };
    (void)signal(SIGXFSZ, SIG_IGN);
    catch_signal(SIGINT);
    catch_signal(SIGTERM);
    catch_signal(SIGHUP);
    return (wp_host){
        .context = terminal,
        .warn = print_warning,
        .summarize = print_summary,
        .progress = show_progress,
        .cancelled = is_cancelled,
        .write = write_output,
    };
}

void wp_terminal_finish(wp_terminal *terminal)
{
    clear_bar(terminal);
    int number = pending_signal;
    if (number != 0) {
        if (number != SIGPIPE) {
            (void)fputs("wordpiece: interrupted\n", stderr);
        }
        die_of(number);
    }
}
