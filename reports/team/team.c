#include "reports/team/team.h"

#include <dlfcn.h>
#include <unistd.h>

#include "reports/base/intern.h"
#include "reports/base/status.h"
#include "reports/team/transport.h"
#include "src/common/installation.h"
#include "src/common/job.h"

struct team team = {0, 1};

static const struct transport *transport;

void team_start(void)
{
    struct job job;
    char path[PATH_MAX];
    job_identify(&job);
    if (job.size < 2)
        return;
    void *module = installation_find_library("hpcreport-mpi.so", path)
                       ? dlopen(path, RTLD_NOW | RTLD_GLOBAL)
                       : NULL;
    if (!module || !(transport = dlsym(module, "hpcreport_transport")))
        fail(STATUS_UNREADABLE,
             "cannot load hpcreport-mpi.so or its MPI library; merge without a launcher");
    int member, size;
    transport->start(&member, &size);
    /* Under another MPI's launcher each process finds itself alone. */
    if ((unsigned long)size != job.size && job.rank > 0) {
        transport->finish();
        exit(STATUS_DONE);
    }
    team = (struct team){(size_t)member, (size_t)size};
    tell_nothing = member > 0;
}

void team_disband(void)
{
    if (transport)
        transport->finish();
    if (team.member > 0)
        _exit(STATUS_DONE);
    transport = NULL;
    team.size = 1;
}

void team_share(size_t count, size_t *first, size_t *end)
{
    *first = count * team.member / team.size;
    *end = count * (team.member + 1) / team.size;
}

void parcel_put(struct parcel *parcel, const void *bytes, size_t size)
{
    ARRAY_RESERVE(parcel->bytes, parcel->bytes.count + size + 1);
    memcpy(parcel->bytes.rows + parcel->bytes.count, bytes, size);
    parcel->bytes.count += size;
}

void parcel_put_text(struct parcel *parcel, const char *text)
{
    parcel_put(parcel, text ? "+" : "-", 1);
    if (text)
        parcel_put(parcel, text, strlen(text) + 1);
}

const void *parcel_take(struct parcel *parcel, void *bytes, size_t size)
{
    const char *taken = parcel->bytes.rows + parcel->read;
    parcel->read += size;
    return bytes ? memcpy(bytes, taken, size) : taken;
}

const char *parcel_take_text(struct parcel *parcel)
{
    if (*(const char *)parcel_take(parcel, NULL, 1) == '-')
        return NULL;
    return intern(parcel_take(parcel, NULL, strlen(parcel->bytes.rows + parcel->read) + 1));
}

static void move(struct parcel *parcel, void (*step)(void *, int, int), size_t other)
{
    enum { PIECE = 1 << 30 };
    step(&parcel->bytes.count, sizeof parcel->bytes.count, (int)other);
    ARRAY_RESERVE(parcel->bytes, parcel->bytes.count + 1);
    for (size_t at = 0; at < parcel->bytes.count; at += PIECE)
        step(parcel->bytes.rows + at, (int)SMALLER(PIECE, parcel->bytes.count - at), (int)other);
    parcel->read = 0;
}

void team_broadcast(struct parcel *parcel, size_t from)
{
    if (team.size > 1)
        move(parcel, transport->broadcast, from);
}

void team_send_to_first(struct parcel *parcel, size_t from)
{
    move(parcel, team.member ? transport->send : transport->receive, team.member ? 0 : from);
}
