/* ITT without MPI. It builds with Intel's library and with hpcprof-itt. */
#include <pthread.h>

#include "plant.h"
#include "tasks.h"

static char **words;

static void in_thread(void *(*function)(void *), void *argument)
{
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, function, argument) == 0 &&
          pthread_join(thread, NULL) == 0);
}

static void *named_worker(void *name)
{
    __itt_thread_set_name(name);
    begin("task");
    truth("task", nap(0.02));
    if (strcmp(name, "second") == 0) {
        begin("sub");
        truth("sub", nap(0.03));
        end();
    }
    end();
    return NULL;
}

static void *ignored_worker(void *unused)
{
    __itt_thread_ignore();
    return named_worker("ignored");
}

static void threads(void)
{
    in_thread(named_worker, "first");
    in_thread(named_worker, "second");
    in_thread(ignored_worker, NULL);
}

static void *short_task(void *unused)
{
    begin("task");
    end();
    return NULL;
}

static void many_threads(void)
{
    for (int i = 0; i < 3000; i++)
        in_thread(short_task, NULL);
}

static void *end_overlapped(void *id)
{
    __itt_task_end_overlapped(DOMAIN, *(__itt_id *)id);
    return NULL;
}

static void overlapped(void)
{
    __itt_id first = __itt_id_make(&first, 1), second = __itt_id_make(&first, 2);
    double start = now();
    __itt_task_begin_overlapped(DOMAIN, first, __itt_null, NAME("first"));
    nap(0.03);
    double middle = now();
    __itt_task_begin_overlapped(DOMAIN, second, __itt_null, NAME("second"));
    nap(0.03);
    __itt_task_end_overlapped(DOMAIN, first);
    truth("first", now() - start);
    nap(0.05);
    in_thread(end_overlapped, &second);
    truth("second", now() - middle);
}

static void *end_frame(void *start)
{
    __itt_frame_end_v3(__itt_domain_create("handed over"), NULL);
    truth("handed", now() - *(double *)start);
    return NULL;
}

static void kinds(void)
{
    __itt_domain *frames = __itt_domain_create("frames");
    __itt_id id = __itt_id_make(&id, 0);
    __itt_event event = __itt_event_create("event and more", 5);
    __itt_id_create(DOMAIN, id);
    for (int i = 0; i < 3; i++) {
        __itt_frame_begin_v3(frames, NULL);
        __itt_region_begin(DOMAIN, id, __itt_null, NAME("region"));
        __itt_event_start(event);
        truth("event", nap(0.02));
        __itt_event_end(event);
        __itt_region_end(DOMAIN, id);
        __itt_frame_end_v3(frames, NULL);
    }
    __itt_timestamp from = __itt_get_timestamp();
    truth("submitted", nap(0.03));
    __itt_frame_submit_v3(__itt_domain_create("submitted"), NULL, from, __itt_timestamp_none);

    double start = now();
    __itt_frame_begin_v3(__itt_domain_create("handed over"), NULL);
    nap(0.03);
    in_thread(end_frame, &start);
    nap(0.05);
    begin("afterwards");
    end();
}

static void crossing(void)
{
    __itt_domain *other = __itt_domain_create("other");
    begin("a");
    truth("a", nap(0.02));
    __itt_task_begin(other, __itt_null, __itt_null, NAME("b"));
    truth("both", nap(0.03));
    end();
    truth("b", nap(0.04));
    __itt_task_end(other);
}

static void unmatched(void)
{
    end();
    begin("fine");
    truth("fine", nap(0.02));
    end();
    end();
    begin("left open");
}

static void hidden(void)
{
    __itt_domain *tbb = __itt_domain_create("tbb.flow"), *off = __itt_domain_create("off");
    tbb->flags = 1;
    off->flags = 0;
    __itt_task_begin(tbb, __itt_null, __itt_null, NAME("tbb task"));
    __itt_task_begin(off, __itt_null, __itt_null, NAME("silenced"));
    short_task(NULL);
}

static void switches(void)
{
    begin("task");
    truth("collected", nap(0.03));
    __itt_pause();
    nap(0.05);
    __itt_resume();
    truth("collected", nap(0.03));
    __itt_detach();
    __itt_resume();
    nap(0.05);
    end();
    short_task(NULL);
}

static void tiny(void)
{
    __itt_domain *domain = DOMAIN;
    __itt_string_handle *name = NAME("tiny");
    begin("loop");
    for (int i = 0; i < 2000000; i++) {
        __itt_task_begin(domain, __itt_null, __itt_null, name);
        __itt_task_end(domain);
    }
    end();
}

static void past_the_limits(void)
{
    for (int i = 0; i < 1000; i++)
        begin("deep");
    for (int i = 0; i < 1000; i++)
        end();
    short_task(NULL);
    for (int i = 0; i < 20000; i++) {
        char name[16];
        snprintf(name, sizeof name, "n%d", i);
        begin(name);
        end();
    }
}

static void given_names(void)
{
    for (char **name = words + 2; *name; name++) {
        begin(*name);
        nap(0.001);
        end();
    }
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        SCENARIO(threads),  SCENARIO(many_threads),    SCENARIO(overlapped),  SCENARIO(kinds),
        SCENARIO(crossing), SCENARIO(unmatched),       SCENARIO(hidden),      SCENARIO(switches),
        SCENARIO(tiny),     SCENARIO(past_the_limits), SCENARIO(given_names),
    };
    words = argv;
    RUN_SCENARIO(scenarios, argv[1]);
    return 0;
}
