package io.tarmill.pipeline.run;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tarmill.pipeline.request.AggregateRequest;
import io.tarmill.pipeline.request.ProcessRequest;
import io.tarmill.pipeline.request.Request;
import io.tarmill.pipeline.request.Requests;
import io.tarmill.store.TarmillException;
import io.tarmill.store.fs.Json;
import io.tarmill.store.job.JobSpec;
import io.tarmill.store.job.Recipe;
import io.tarmill.text.JobAddress;
import java.io.IOException;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a second command line makes of a stored job. */
class JobPlanTest {
    private static final String FIRST = "--stdout=n --reduce=n=sum --timeout=1m -- cat";

    private final JobSpec stored;

    JobPlanTest() throws IOException {
        stored = plan(FIRST, null, false);
    }

    @ParameterizedTest
    @CsvSource({FIRST, "''", "--stdout=n"})
    void theSameLineOrNoProgramResumesTheSameJob(String line) throws IOException {
        assertThat(plan(line, stored, false)).isEqualTo(stored);
    }

    @Test
    void aWholeLineDropsTheLimitsThatItLeavesOutAndKeepsTheReducers() throws IOException {
        JobSpec next = plan("--stdout=n -- cat", stored, false);
        assertThat(next.limits()).isEqualTo(JobSpec.Limits.DEFAULT);
        assertThat(next.reducers()).isEqualTo(Map.of("n", "sum"));
        assertThat(next.shipping().version()).isEqualTo(stored.shipping().version());
    }

    @Test
    void aRetryMayChangeTheProgramAndKeepsTheRest() throws IOException {
        JobSpec next = plan("-- tac", stored, true);
        assertThat(next.recipe().words()).containsExactly("tac");
        assertThat(next.recipe().stdout()).isEqualTo("n");
        assertThat(next.limits()).isEqualTo(stored.limits());
        assertThat(next.shipping().version()).isNotEqualTo(stored.shipping().version());
    }

    @Test
    void redoingEveryFileMayChangeTheOutputsAndDropsTheirReducers() throws IOException {
        assertThat(plan("--redo --stdout=m -- cat", stored, false).reducers()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        "--stdout=n -- tac, false, another program (cat)",
        "--stdout=m -- cat, false, other outputs (--stdout n)",
        "--stdin, false, no --stdin",
        "--keep-stale --stdout=n -- tac, false, another program (cat)",
        "--keep-stale --redo-stale, false, do not go together",
        "--depends=/no/such/file, false, --depends takes",
        "--stdout=m, true, so the others need the same",
        "--redo --only=a --stdout=m, false, so the others need the same",
        "--seed=1, false, --seed draws a sample",
        "--redo --redo-stale, false, do not go together",
        "--output=a=../b, false, must be a relative path",
        "--max-failures=many, false, --max-failures takes"
    })
    void refuses(String line, boolean retry, String message) {
        assertThatThrownBy(() -> plan(line, stored, retry))
                .hasMessageContaining(message)
                .isInstanceOfSatisfying(
                        TarmillException.class, e -> assertThat(e.isUsage()).isTrue());
    }

    /** A program's version is a hash of this text, so any change to it makes every stored result stale. */
    @Test
    void aRecipeHasTheJsonOfTheFirstRelease() throws IOException {
        Recipe recipe = plan("--shell --output=a=b --env=Z=1 --env=A=2 -- cat", null, false)
                .recipe();
        String json = "{'kind':'shell','words':['cat'],'outputs':[{'name':'a','pattern':'b','optional':false}],"
                + "'stdout':null,'stdin':false,'env':{'A':'2','Z':'1'}}";
        assertThat(Json.line(recipe)).isEqualTo(json.replace('\'', '"'));
        assertThat(Json.parse(Json.line(recipe), Recipe.class)).isEqualTo(recipe);
    }

    private static JobSpec plan(String line, @Nullable JobSpec before, boolean retry) throws IOException {
        Request request = Requests.of(line);
        return JobPlan.of(
                        ProcessRequest.of(request, before, retry),
                        AggregateRequest.of(request),
                        before,
                        new JobAddress("work", "main"))
                .spec();
    }
}
