package io.tarmill.process.driver;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.tarmill.store.fs.Threads;
import io.tarmill.store.job.Pacing;
import io.tarmill.store.job.Recipe;
import io.tarmill.testkit.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Functions that are sent their inputs' bytes, ahead of their turn or several at once. */
class InMemoryTest extends StageTestBase {
    private static final String LOGGED = """
            def log(name, file="ran"):
                with open(f"{T}/{file}", "a") as out: print(name, file=out)
            """;

    private static Pacing atOnce(int calls) {
        return new Pacing(calls, 0, 0, 0);
    }

    @Test
    void amongCallsSentAheadEachFaultAndEachPrintStaysWithItsFile() throws IOException {
        runs.addInputs(3000);
        limit(1, 500, 0, Pacing.NONE);
        runs.runFunction(LOGGED + """
                libc = ctypes.CDLL(None)
                def f(name, data):
                    log(name)
                    assert not os.listdir(".") or os.listdir(".") == ["job.py"]
                    number = int(data)
                    if number % 2: print(number)
                    else: libc.printf(b"%d\\n", number)
                    if number == 1500: raise ValueError("no good")
                    if number == 2000: ctypes.string_at(0)
                    if number == 2500: time.sleep(60)
                """);
        assertThat(failures()).containsExactly("f1500 exit", "f2000 signal", "f2500 timeout");
        assertThat(runs.printed()).isEqualTo(numbers(3000, 1500, 2000, 2500));
        assertThat(lines("ran")).hasSize(3000).doesNotHaveDuplicates();
        assertThat(runs.notes).isEmpty();
    }

    @Test
    void callsThatWaitBehindSlowOnesGoToAnotherSlot() throws IOException {
        runs.addInputs(2000);
        runs.runFunction(LOGGED + """
                def f(name, data):
                    if int(data) > 1994:
                        log(os.getpid(), "slow")
                        time.sleep(1.1)
                    log(name)
                """);
        assertThat(lines("ran")).hasSize(2000).doesNotHaveDuplicates();
        assertThat(Set.copyOf(lines("slow"))).hasSize(2);
    }

    @Test
    void aBatchIsTwoListsAndIsHalvedToItsGuiltyFile() throws IOException {
        runs.addInputs(300);
        limit(1, 0, 16, Pacing.NONE);
        runs.runFunction("""
                def f(names, contents):
                    assert names == [f"f{int(data)}" for data in contents] and "f200" not in names
                    return [int(data) for data in contents]
                """);
        assertThat(failures()).containsExactly("f200 exit");
        assertThat(runs.outputs("result")).isEqualTo(numbers(300, 200));
    }

    @Test
    void aFunctionThatLeavesFilesIsToldSo() throws IOException {
        runs.addInputs(20);
        runs.runFunction("def f(name, data): open('left.txt', 'w').close()");
        assertThat(runs.notes).singleElement().asString().contains("left.txt", "--in-memory", "--returns");
        assertThat(runs.job().counts().done()).isEqualTo(20);
    }

    @ParameterizedTest
    @CsvSource({"async def, await asyncio.sleep", "def, time.sleep"})
    void concurrentCallsEndInAnyOrderAndATimeOutOrACrashCostsOneFile(String def, String sleep) throws IOException {
        runs.addInputs(120);
        runs.slots = 1;
        limit(1, 1500, 0, atOnce(20));
        runs.runFunction(LOGGED + """
                going = set()
                DEF f(name, data):
                    going.add(name)
                    log(len(going - {"f5"}), "going")
                    log(name)
                    number = int(data)
                    print(number // 10 or "", end="")
                    SLEEP(60 if number == 5 else 0.01 * (number % 7) + 0.03)
                    if number == 110: os._exit(3)
                    print(number % 10)
                    going.remove(name)
                """.replace("DEF", def).replace("SLEEP", sleep));
        assertThat(failures()).containsExactly("f5 timeout", "f110 exit");
        assertThat(runs.printed()).isEqualTo(numbers(120, 5, 110));
        assertThat(lines("going").stream().mapToInt(Integer::parseInt).max().orElseThrow())
                .isBetween(19, 20);
        assertThat(lines("ran")).filteredOn(name -> name.length() < 3).hasSize(9);
    }

    @Test
    void aCallThatBlocksTheLoopIsFoundAlone() throws IOException {
        runs.addInputs(6);
        runs.slots = 1;
        limit(1, 400, 0, atOnce(6));
        runs.runFunction("""
                async def f(name, data):
                    await asyncio.sleep(0.05)
                    if name == "f2": time.sleep(60)
                    print(int(data))
                """);
        assertThat(failures()).containsExactly("f2 timeout");
        assertThat(runs.printed()).isEqualTo(numbers(6, 2));
    }

    @Test
    void whatChildProcessesPrintIsNeverGivenToTheWrongCall() throws IOException {
        runs.addInputs(24);
        limit(1, 0, 0, atOnce(8));
        runs.runFunction("def f(name, data): subprocess.run(['sh', '-c', 'sleep 0.02; cat'], input=data)");
        assertThat(runs.printed()).isEqualTo(numbers(24));
        assertThat(runs.notes).singleElement().asString().contains("one at a time");
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 8})
    void anInterruptKeepsWhatIsFinishedAndCountsNoOtherAttempt(int concurrency) throws Exception {
        runs.addInputs(400);
        limit(1, 0, 0, atOnce(concurrency));
        String code = LOGGED + """
                def f(name, data):
                    while name == "f300" and not os.path.exists(T + "/go"):
                        log(name, "waits")
                        time.sleep(0.02)
                    print(int(data))
                """;
        Future<Optional<String>> run = Threads.start("run", () -> runs.runFunction(code));
        await().until(() -> !lines("waits").isEmpty());
        runs.stage.abort();
        assertThat(Threads.result(run)).contains("interrupted");
        assertThat(runs.job().counts().done()).isBetween(1, 399);
        Files.createFile(folder.resolve("go"));
        runs.runFunction(code);
        assertThat(runs.printed()).isEqualTo(numbers(400));
        assertThat(runs.attempts()).containsOnly(1);
    }

    @Test
    void aProgramInAnyLanguageGetsTheBytesAndReturnsSeveralOutputs() throws IOException {
        Programs.require("bash");
        runs.addInputs(12);
        Recipe recipe = Recipe.of(Recipe.Kind.RESIDENT, "bash", "-c", """
                echo '{"ready": true}' >&4
                while read -r line <&3; do
                  [[ $line =~ \\"id\\":([0-9]+).*\\"sizes\\":\\[([0-9]+) ]]
                  id=${BASH_REMATCH[1]} size=${BASH_REMATCH[2]}
                  read -r -N "$size" data <&3
                  printf '{"id": %s, "more": true, "outputs": {"same": %s}}\\n%s' "$id" "$size" "$data" >&4
                  [ $data = 7 ] && key=other || key=word
                  echo "{\\"id\\": $id, \\"result\\": {\\"$key\\": \\"x\\"}}" >&4
                done
                """);
        runs.run(recipe.withValues(true, List.of("same", "word")), () -> false);
        assertThat(failures()).containsExactly("f7 missing-output");
        assertThat(runs.outputs("same")).isEqualTo(numbers(12, 7));
        assertThat(runs.outputs("word")).isEqualTo("x".repeat(11));
    }
}
