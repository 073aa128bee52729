package io.tarmill.exec.runner;

import io.tarmill.exec.environment.Container;
import io.tarmill.exec.environment.HostCommands;
import io.tarmill.exec.environment.InstalledSoftware;
import io.tarmill.exec.environment.Setup;
import io.tarmill.exec.os.Executables;
import io.tarmill.exec.os.Gpus;
import io.tarmill.exec.os.Watchdog;
import io.tarmill.exec.program.Environment;
import io.tarmill.exec.program.Program;
import io.tarmill.exec.ship.UnpackedShipment;
import io.tarmill.exec.workdir.Scratch;
import java.io.IOException;
import java.io.InputStream;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What all the slots of a launcher share. */
final class LauncherContext implements AutoCloseable {
    final Program program;
    final Scratch scratch;
    final UnpackedShipment shipment;
    final Map<String, String> rawEnvironment;
    final Executables executables;
    final Watchdog watchdog;
    final @Nullable Container container;
    volatile Gpus gpus = Gpus.NONE;
    volatile boolean closing;

    /** It closes the scratch, also if it cannot be made. */
    LauncherContext(Program program, InputStream stored, Scratch scratch, Map<String, String> rawInherited)
            throws IOException {
        this.program = program;
        this.scratch = scratch;
        Watchdog started = null;
        try {
            started = new Watchdog(scratch.disk, scratch.folders(), Environment.clean(rawInherited));
            shipment = UnpackedShipment.unpack(stored, scratch.disk.resolve("shipped"));
            Map<String, String> afterSetup =
                    Setup.variables(program, rawInherited, shipment.directory(), scratch.disk, started);
            container = program.recipe().container().isEmpty()
                    ? null
                    : new Container(
                            program, new HostCommands(Environment.clean(afterSetup), scratch.disk, started), scratch);
            rawEnvironment = Environment.shared(
                    container == null ? afterSetup : Container.inherited(rawInherited, afterSetup),
                    program,
                    shipment.bins());
        } catch (IOException | RuntimeException e) {
            if (started != null) {
                started.close();
            }
            scratch.close();
            throw e;
        }
        watchdog = started;
        executables = new Executables(Environment.text(rawEnvironment.getOrDefault("PATH", "")), shipment.directory());
    }

    /** The file to execute for a command's first word. A container looks for it by itself. */
    String find(String word) {
        return container == null ? executables.find(word) : word;
    }

    Map<String, String> software() throws IOException {
        return container != null
                ? container.software()
                : InstalledSoftware.of(
                        program, new HostCommands(rawEnvironment, shipment.directory(), watchdog), scratch.disk);
    }

    void throwIfInterrupted() throws InterruptedException {
        if (Thread.interrupted() || closing) {
            throw new InterruptedException("the attempt was interrupted");
        }
    }

    @Override
    public void close() {
        scratch.close();
        watchdog.close();
    }
}
