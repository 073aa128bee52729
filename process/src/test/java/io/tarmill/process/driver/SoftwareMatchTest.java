package io.tarmill.process.driver;

import static org.assertj.core.api.Assertions.assertThat;

import io.tarmill.process.protocol.Message;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class SoftwareMatchTest {
    private static final Message.Installed OLD =
            new Message.Installed("a", Map.of("Python", "3.11.2", "numpy", "1.26"));
    private static final Message.Installed NEW = new Message.Installed("b", Map.of("Python", "3.11.2", "numpy", "2.1"));

    @Test
    void whereTheDriverHasFoundNoneTheFirstMachineDecides() {
        SoftwareMatch match = new SoftwareMatch(Map.of(), first -> "", why -> {});

        assertThat(match.objection(NEW)).isEmpty();
        assertThat(match.objection(OLD)).startsWith("a takes no file: numpy is 1.26 there, and 2.1 for this run. ");
    }

    @Test
    void noMachineTakesAFileIfTheFirstShowsAnUpgrade() {
        List<String> halts = new ArrayList<>();
        SoftwareMatch match = new SoftwareMatch(Map.of(), first -> "numpy is " + first.get("numpy"), halts::add);

        assertThat(List.of(match.objection(NEW), match.objection(OLD))).allMatch(why -> why.contains("takes no file"));
        assertThat(halts).containsOnly("numpy is 2.1");
    }

    @Test
    void anyWillDoIfTheUserSaysSo() {
        SoftwareMatch match = new SoftwareMatch(null, first -> "unused", why -> {});

        assertThat(List.of(match.objection(OLD), match.objection(NEW))).containsOnly("");
    }
}
