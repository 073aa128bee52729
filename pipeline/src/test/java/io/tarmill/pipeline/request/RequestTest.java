package io.tarmill.pipeline.request;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RequestTest {
    @ParameterizedTest
    @CsvSource({
        "90s, 90000",
        "2h, 7200000",
        "1h30m, 5400000",
        "1h30, 5400000",
        "1m30, 90000",
        "1d12, 129600000",
        "1.5 min, 90000",
        "250ms, 250",
        "45, 45000",
        "1D, 86400000"
    })
    void readsTimes(String typed, long millis) {
        assertThat(Request.EMPTY.with(Flag.TIMEOUT, typed).millis(Flag.TIMEOUT)).contains(millis);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "soon", "-1s", "1:30", "5x", "1,5h"})
    void refusesWhatIsNoTime(String typed) {
        assertThatThrownBy(() -> Request.EMPTY.with(Flag.TIMEOUT, typed).millis(Flag.TIMEOUT))
                .hasMessageContaining("--timeout takes a time");
    }

    @ParameterizedTest
    @CsvSource({"512M, 536870912", "1.5gb, 1610612736", "4 GiB, 4294967296", "100, 100", "1T, 1099511627776"})
    void readsSizes(String typed, long bytes) {
        assertThat(Request.EMPTY.with(Flag.MEMORY_PER_FILE, typed).bytes(Flag.MEMORY_PER_FILE))
                .contains(bytes);
    }

    @Test
    void aMasterGivenAsASparkKeyIsTheMaster() throws IOException {
        Request yarn = Request.EMPTY.with(Flag.CONF, "spark.master=yarn");
        assertThat(EngineRequest.of(yarn).master()).isEqualTo("yarn");
        assertThat(EngineRequest.of(yarn.with(Flag.MASTER, "local")).master()).isEqualTo("local");
    }
}
