package io.tarmill.exec.workdir;

import static org.assertj.core.api.Assertions.assertThat;

import io.tarmill.exec.os.FileStatus;
import io.tarmill.exec.runner.Fixture;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FolderListingsTests extends Fixture {
    private final FolderListings listings = new FolderListings();
    private long inode = 2;

    @Test
    void aFolderIsListedAgainUntilTheClockHasPassedItsTime() throws Exception {
        Path quiet = write("quiet/1", "").getParent();
        Path busy = write("busy/1", "").getParent();
        assertThat(scan(busy, 5, quiet, 7)).hasSize(1);
        write("quiet/2", "");
        assertThat(scan(busy, 7, quiet, 7)).hasSize(2);
        write("quiet/3", "");
        assertThat(scan(busy, 8, quiet, 7)).hasSize(3);
        write("quiet/4", "");
        assertThat(scan(busy, 9, quiet, 7)).as("is taken from the last scan").hasSize(3);
        inode++;
        assertThat(scan(busy, 9, quiet, 7)).as("is another folder").hasSize(4);
        write("quiet/5", "");
        assertThat(scan(busy, 9, quiet, 9)).hasSize(5);
    }

    @ParameterizedTest
    @CsvSource({"0, 1", "3, 0"})
    void timesThatAreUnknownOrNeverChangeAreNotTrusted(long time, long tick) throws Exception {
        Path busy = write("busy/1", "").getParent();
        for (int files = 1; files < 5; files++) {
            Path quiet = write("quiet/" + files, "").getParent();
            assertThat(scan(busy, 10 + tick * files, quiet, time)).hasSize(files);
        }
    }

    private List<?> scan(Path first, long itsTime, Path second, long time) throws IOException {
        listings.beginScan();
        listings.list(first, "first", new FileStatus(0, 0, 0, itsTime, 1));
        return listings.list(second, "second", new FileStatus(0, 0, 0, time, inode));
    }
}
