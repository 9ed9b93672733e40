#include <stdio.h>

#include "src/common/secrets.h"
#include "tests/unit/unit.h"

enum { TEXT_MAX = 512 };

/* A '^' ends each argument; without the last one, the command line is cut short. */
static const char *masked(const char *arguments)
{
    static char result[TEXT_MAX];
    char words[TEXT_MAX] = "";
    size_t length = strlen(arguments);
    for (size_t i = 0; i < length; i++)
        words[i] = (char)(arguments[i] == '^' ? '\0' : arguments[i]);
    return secrets_mask_arguments(result, sizeof result, words, length);
}

/* Reports mask the stored line again, which must change nothing. */
static void assert_masked(const char *arguments, const char *expected)
{
    char again[TEXT_MAX];
    assert_string_equal(masked(arguments), expected);
    assert_string_equal(secrets_mask_line(again, sizeof again, expected), expected);
}

static void options_and_variables(void **state)
{
    static const char *const names[] = {
        "--password",      "-token",        "--api-key",     "--API_KEY",    "--apiKey",
        "--secret",        "--PassWD",      "--db-pass",     "--pass",       "--pwd",
        "--client-secret", "--auth_token",  "--authToken",   "--passphrase", "-Ddb.password",
        "--access-key",    "--license-key", "--credentials", "--token2",     "--secret-key-base",
        "--api-key-prod",  "--token-value", "--key",         "--toKen"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        for (const char *joint = "=^"; *joint; joint++) {
            char arguments[TEXT_MAX], expected[TEXT_MAX];
            snprintf(arguments, sizeof arguments, "app^%s%ca b;c&d^-n^3^", names[i], *joint);
            snprintf(expected, sizeof expected, "app %s%c*** -n 3", names[i],
                     *joint == '=' ? '=' : ' ');
            assert_masked(arguments, expected);
        }
    assert_masked("env^DB_PASSWORD=x^PGPASSWORD=y^AWS_SECRET_ACCESS_KEY=z/1^app^",
                  "env DB_PASSWORD=*** PGPASSWORD=*** AWS_SECRET_ACCESS_KEY=*** app");
    assert_masked("app^--password^-x1^--token^--verbose^", "app --password *** --token --verbose");
    assert_masked("app^--set=db.password=a b^OPENAI_KEY=a1b2c3d4e5f6g7h8i9^",
                  "app --set=db.password=*** OPENAI_KEY=***");
    assert_masked("app^host=h password=a;b dbname=d^", "app host=h password=*** dbname=d");
    assert_masked("app^{\"user\": \"u\", \"password\": \"a b\", \"n\": 1}^",
                  "app {\"user\": \"u\", \"password\": ***, \"n\": 1}");
    assert_masked("app^{\"token\":\"ab\",\"n\":1}^", "app {\"token\":***,\"n\":1}");
}

static void addresses_and_headers(void **state)
{
    assert_masked("app^postgres://me:p@ss@db:5432/x^", "app postgres://me:***@db:5432/x");
    assert_masked("app^--url=redis://:a/b@db^", "app --url=redis://:***@db");
    assert_masked("app^https://abc@host/x^me:pw@10.0.0.1^root:pw@tcp(db)/x^",
                  "app https://***@host/x me:***@10.0.0.1 root:***@tcp(db)/x");
    assert_masked("app^https://h/x?a=1&token=abc&b=2^http://h?API_KEY=k#top^",
                  "app https://h/x?a=1&token=***&b=2 http://h?API_KEY=***#top");
    assert_masked("curl^-H^Authorization: Bearer a.b^-H^X-Api-Key:k^-u^me:pw^",
                  "curl -H Authorization: Bearer *** -H X-Api-Key:*** -u me:***");
    assert_masked("app^authorization:^basic^abc^next^", "app authorization: basic *** next");
    assert_masked("app^--header=Cookie: a=1; b=2^", "app --header=Cookie: ***");
    assert_masked("mysql^-pabc^db^", "mysql -p*** db");
    assert_masked("sshpass^-p^abc^ssh^-p^22^", "sshpass -p *** ssh -p 22");
    assert_masked("app^ghp_0123456789abcdefghij^", "app ***");
    assert_masked("app^ftp://me:cut-sh", "app ftp://me:***");
}

static void scripts(void **state)
{
    assert_masked("sh^-c^TOKEN=a ./app --password b -n 3; echo done^",
                  "sh -c TOKEN=*** ./app --password *** -n 3; echo done");
    assert_masked("bash^-lc^app --secret='a b' --token \"c \\\" d\" --pass e\\ f&& g^",
                  "bash -lc app --secret=*** --token *** --pass ***&& g");
    assert_masked(
        "sh^-c^app '--password=a b' \"--token\" \"c d\" -H \"Authorization: Bearer e\" f^",
        "sh -c app '--password=***' \"--token\" *** -H \"Authorization: Bearer ***\" f");
    assert_masked("sh^-c^sh -c \"app --password \\\"a b\\\" c\"^",
                  "sh -c sh -c \"app --password *** c\"");
    assert_masked("sh^-c^app --password \\\n  a b^", "sh -c app --password \\\n  *** b");
    assert_masked("python^-c^connect(password='a b', port=1)^",
                  "python -c connect(password=*** port=1)");
    assert_masked("ssh^host^app --password a -n 3^", "ssh host app --password *** -n 3");
}

static void innocent_words_stay(void **state)
{
    static const char *const lines[] = {
        "app --passes 3 --keyframe 10 --tokens 512 --max-tokens=9 --tokenizer bpe --pass 2",
        "app --password-file /etc/pw --passwordFile=x --token-count 4 --no-password input",
        "app --key 2 --sort-key=name --key-file id.pem --bypass cache --compass=north",
        "app --secretary x",
        "app --low-pass 300 --eos-token end --author me PWD=/home/me --monkey=1 -p 4 -u 1000:1000",
        "app ssh://git@host/x http://host:8080/a@b me@host:/x image:1@sha256:ab --passive yes",
        "--sample-event perf::CYCLES@1000 --sample-event FP_ARITH:SCALAR@1e6 --only-region token",
        "./password input Token::parse secret.txt sk-learn-benchmark-of-the-day 12:30",
    };
    for (size_t i = 0; i < COUNT_OF(lines); i++) {
        char arguments[TEXT_MAX];
        snprintf(arguments, sizeof arguments, "%s ", lines[i]);
        for (char *space; (space = strchr(arguments, ' '));)
            *space = '^';
        assert_masked(arguments, lines[i]);
    }
}

static void any_text_stays_within_its_room(void **state)
{
    static const char *const parts[] = {"--token", "=",  ":",      "://", "@",     "\"",
                                        "'",       "\\", "^",      " ",   "-c",    "?",
                                        "&",       "a",  "Bearer", "-u",  "mysql", "-p"};
    for (int round = 0; round < 20000; round++) {
        char line[TEXT_MAX] = "", small[16];
        for (size_t used = 0, count = random_below(12); count > 0; count--)
            used += (size_t)snprintf(line + used, sizeof line - used, "%s",
                                     parts[random_below(COUNT_OF(parts))]);
        assert_true(strlen(masked(line)) <= 2 * strlen(line));
        size_t size = 1 + random_below(sizeof small);
        assert_true(strlen(secrets_mask_line(small, size, line)) < size);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(options_and_variables),
        cmocka_unit_test(addresses_and_headers),
        cmocka_unit_test(scripts),
        cmocka_unit_test(innocent_words_stay),
        cmocka_unit_test(any_text_stays_within_its_room),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
