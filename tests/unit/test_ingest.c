/* What the command line cannot arrange: files that change under the reader, and submissions. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <fcntl.h>
#include <ftw.h>
#include <glib/gstdio.h>
#include <pthread.h>
#include <unistd.h>

#include "ingest/ingest.h"

#define TWO_LINES "process=A event=enter\nprocess=A event=exit\n"
#define PATHS(path) ((const char *const[]){path, NULL})

static int enter_folder(void **state)
{
    *state = g_dir_make_tmp("locktrace-test-XXXXXX", NULL);
    return g_chdir(*state) || g_mkdir("in", 0700);
}

static int remove_entry(const char *path, G_GNUC_UNUSED const struct stat *status, G_GNUC_UNUSED int type,
                        G_GNUC_UNUSED struct FTW *walk)
{
    return g_remove(path);
}

static int leave_folder(void **state)
{
    g_autofree char *folder = *state;
    return g_chdir("/") || nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

static void write_file(const char *path, const char *mode, const char *text)
{
    FILE *file = fopen(path, mode);
    assert_non_null(file);
    assert_true(fputs(text, file) >= 0);
    assert_int_equal(fclose(file), 0);
}

static Log *read_with(const char *path, IngestSetup setup, GError **error)
{
    g_autoptr(Options) options = options_new();
    return ingest_paths_with(PATHS(path), options, &setup, error);
}

static void assert_cited_after(const char *mode, const char *text, const char *cited)
{
    write_file("a.log", "w", TWO_LINES);
    g_autoptr(Log) log = read_with("a.log", (IngestSetup){0}, NULL);
    write_file("a.log", mode, text);
    g_autoptr(GString) buffer = g_string_new(NULL);
    assert_string_equal(log_text_of(log, log_run(log, 0), 1, buffer), cited);
}

static void a_log_that_grew_is_cited_and_one_that_changed_is_not(G_GNUC_UNUSED void **state)
{
    assert_cited_after("a", "process=B event=enter\n", "process=A event=exit");
    assert_cited_after("w", "process=B event=enter\n", "");
    assert_cited_after("w", "process=B event=enter\nprocess=B event=exit\n" TWO_LINES, "");
}

static void a_log_that_changes_while_it_is_read_is_read_as_it_was_or_refused(G_GNUC_UNUSED void **state)
{
    write_file("a.log", "w", TWO_LINES);
    g_autoptr(Options) options = options_new();
    g_autoptr(Inputs) inputs = ingest_open(PATHS("a.log"), options, NULL);
    g_autoptr(Format) format = format_from_text("f", "syntax: logfmt", NULL);
    write_file("a.log", "a", TWO_LINES);
    g_autoptr(Log) log = ingest_sample(inputs, format, options, UINT64_MAX, NULL, NULL);
    assert_int_equal(log_run(log, 0)->count, 2);

    write_file("a.log", "w", "");
    g_autoptr(GError) error = NULL;
    assert_null(ingest_sample(inputs, format, options, UINT64_MAX, NULL, &error));
    assert_non_null(strstr(error->message, "truncated"));
}

static void *end_the_write(G_GNUC_UNUSED void *data)
{
    g_usleep(5 * G_TIME_SPAN_MILLISECOND);
    write_file("a.log", "a", TWO_LINES);
    return NULL;
}

static void a_write_that_has_set_the_time_but_not_yet_the_size_is_waited_for(G_GNUC_UNUSED void **state)
{
    write_file("a.log", "w", TWO_LINES);
    g_autoptr(Options) options = options_new();
    g_autoptr(Inputs) inputs = ingest_open(PATHS("a.log"), options, NULL);
    g_autoptr(Format) format = format_from_text("f", "syntax: logfmt", NULL);
    assert_int_equal(utimensat(AT_FDCWD, "a.log", (struct timespec[]){{1, 0}, {1, 0}}, 0), 0);
    pthread_t writer;
    assert_int_equal(pthread_create(&writer, NULL, end_the_write, NULL), 0);
    g_autoptr(Log) log = ingest_sample(inputs, format, options, UINT64_MAX, NULL, NULL);
    pthread_join(writer, NULL);
    assert_non_null(log);
    assert_int_equal(log_run(log, 0)->count, 2);
}

static void a_submission_cannot_reach_outside(G_GNUC_UNUSED void **state)
{
    write_file("inner.log", "w", TWO_LINES);
    write_file("inner.yaml", "w", "this is no format");
    write_file("in/.own", "w", "process=B event=enter\n");
    assert_int_equal(symlink("../inner.log", "in/a.log") || symlink("../inner.yaml", "in/format.yaml") ||
                         symlink(".own", "in/b.log") || symlink("..", "in/up") || mkfifo("in/pipe", 0600),
                     0);
    g_autoptr(Log) log = read_with("in", (IngestSetup){.submission = true}, NULL);
    assert_int_equal(log_run(log, 0)->count, 1);
    assert_null(read_with("in/a.log", (IngestSetup){.submission = true}, NULL));
    g_autoptr(Log) of_pipe = read_with("in/pipe", (IngestSetup){.submission = true}, NULL);
    assert_int_equal(log_run(of_pipe, 0)->count, 0);
}

static void a_submission_says_how_to_read_it_and_nothing_more(G_GNUC_UNUSED void **state)
{
    write_file("in/a.log", "w", "takes\n");
    write_file("in/format.yaml", "w", "rules: [{match: takes, event: enter}]\nassume: {skew: 1h}\n");
    g_autoptr(Log) trusted = read_with("in", (IngestSetup){0}, NULL);
    bool own = false;
    g_autoptr(Log) untrusted = read_with("in", (IngestSetup){.submission = true, .used_own_format = &own}, NULL);
    assert_true(own);
    assert_true(options_has(trusted->options, "skew"));
    assert_false(options_has(untrusted->options, "skew"));
    assert_int_equal(log_run(untrusted, 0)->count, 1);

    write_file("a.jsonl", "w", "{\"event\": \"use\", \"drafted\": true, \"assume\": {\"skew\": \"1h\"}}\n");
    g_autoptr(Log) native = read_with("a.jsonl", (IngestSetup){.submission = true}, NULL);
    assert_false(options_has(native->options, "skew"));
    assert_false(native->drafted);

    write_file("other.yaml", "w", "name: other");
    write_file("in/format.yaml", "w", "extends: ../other.yaml");
    assert_null(read_with("in", (IngestSetup){.submission = true}, NULL));
}

static void bytes_are_bounded(G_GNUC_UNUSED void **state)
{
    write_file("in/a.log", "w", TWO_LINES);
    g_autoptr(GError) too_large = NULL;
    g_autoptr(Log) log = read_with("in", (IngestSetup){.max_bytes = strlen(TWO_LINES)}, NULL);
    assert_non_null(log);
    assert_null(read_with("in", (IngestSetup){.max_bytes = strlen(TWO_LINES) - 1}, &too_large));
    assert_non_null(strstr(too_large->message, "bytes"));
}

static char *draft_from_first_line(Inputs *inputs, G_GNUC_UNUSED const Options *options,
                                   G_GNUC_UNUSED GPtrArray *remarks, GError **error)
{
    const Source *source = inputs_source(inputs, 0);
    g_autoptr(LineSample) sample = sample_new(source, source->wrapper, 1, error);
    return g_strdup_printf("rules: [{match: '^%s', event: enter}]", sample->lines[0].text.data);
}

static void only_unknown_logs_are_drafted(G_GNUC_UNUSED void **state)
{
    write_file("native.log", "w", TWO_LINES);
    write_file("unknown.log", "w", "[1,0]<stdout>:takes\n[1,1]<stdout>:takes\n");
    g_autoptr(Log) native = read_with("native.log", (IngestSetup){draft_from_first_line}, NULL);
    g_autoptr(Log) unknown = read_with("unknown.log", (IngestSetup){draft_from_first_line}, NULL);
    assert_false(native->drafted);
    assert_true(unknown->drafted);
    assert_int_equal(log_run(unknown, 0)->processes.count, 2);
}

#define IN_A_FOLDER(test) cmocka_unit_test_setup_teardown(test, enter_folder, leave_folder)

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_A_FOLDER(a_log_that_grew_is_cited_and_one_that_changed_is_not),
        IN_A_FOLDER(a_log_that_changes_while_it_is_read_is_read_as_it_was_or_refused),
        IN_A_FOLDER(a_write_that_has_set_the_time_but_not_yet_the_size_is_waited_for),
        IN_A_FOLDER(a_submission_cannot_reach_outside),
        IN_A_FOLDER(a_submission_says_how_to_read_it_and_nothing_more),
        IN_A_FOLDER(bytes_are_bounded),
        IN_A_FOLDER(only_unknown_logs_are_drafted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
