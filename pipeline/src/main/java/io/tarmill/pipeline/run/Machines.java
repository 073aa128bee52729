package io.tarmill.pipeline.run;

import static java.util.Objects.requireNonNullElse;

import io.tarmill.engine.Engine;
import io.tarmill.engine.ThreadEngine;
import io.tarmill.exec.os.Gpus;
import io.tarmill.exec.program.Program;
import io.tarmill.exec.runner.Launcher;
import io.tarmill.pipeline.request.EngineRequest;
import io.tarmill.pipeline.request.Observer;
import io.tarmill.pipeline.spark.SparkEngine;
import io.tarmill.process.executor.ExecutorAgent;
import io.tarmill.store.TarmillException;
import io.tarmill.store.fs.Storage;
import io.tarmill.store.job.JobSpec;
import io.tarmill.text.JobAddress;
import io.tarmill.text.Words;
import java.io.Closeable;
import java.io.IOException;
import java.util.Optional;
import java.util.function.IntUnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What one command runs on: how much of this machine, and through which engine. */
final class Machines implements Closeable {
    private final EngineRequest request;
    private final Observer observer;
    private final int slotsHere;
    private final Gpus gpus;
    private final Engine engine;

    /** Checks the request; nothing is started. {@code program} is absent when only aggregates are made. */
    Machines(
            EngineRequest request,
            Storage workspace,
            JobSpec.Limits limits,
            Optional<Program> program,
            Observer observer)
            throws IOException {
        this.request = request;
        this.observer = observer;
        double gpusPerFile = program.map(Program::gpusPerFile).orElse(0.0);
        boolean lendsGpus =
                gpusPerFile > 0 && (request.isAlone() || request.pool().isPresent());
        gpus = lendsGpus ? Gpus.find(request.gpus().orElse(null), System.getenv()) : Gpus.NONE;
        slotsHere = lendsGpus ? Math.min(slots(program), slotsOfGpus(gpusPerFile)) : slots(program);
        engine = request.usesThreads()
                ? new ThreadEngine(slotsHere, ExecutorAgent::new)
                : new SparkEngine(request, workspace, limits, slotsHere, observer);
    }

    Engine engine() {
        return engine;
    }

    EngineRequest request() {
        return request;
    }

    /** Whether the program will run on this machine, and so can be checked here. */
    boolean runsHere() {
        return request.isAlone() || (request.pool().isPresent() && slotsHere > 0);
    }

    /** The GPUs of this machine, if the program takes some and may run here. */
    Gpus gpus() {
        return gpus;
    }

    /** What this machine adds. */
    int slotsHere() {
        return slotsHere;
    }

    /** The slots that the run can count on: this machine's, and one for each worker or executor that it may start. */
    int slotsExpected() {
        int started = request.launches().commands().isEmpty()
                ? request.maxExecutors().or(request::minExecutors).orElse(0)
                : request.launches().mostWorkers();
        return Math.max(slotsHere + started, 1);
    }

    @Nullable
    String poolAddress() {
        return spark().map(SparkEngine::poolAddress).orElse(null);
    }

    String noExecutorHint(JobAddress address) {
        return spark().map(spark -> spark.noExecutorHint(address)).orElse("It is starting.");
    }

    @Override
    public void close() throws IOException {
        engine.close();
    }

    private Optional<SparkEngine> spark() {
        return request.usesThreads() ? Optional.empty() : Optional.of((SparkEngine) engine);
    }

    private int slots(Optional<Program> program) {
        IntUnaryOperator fit = cores -> program.isEmpty() ? cores : Launcher.slotsThatFit(cores, program.get());
        int most = fit.applyAsInt(Integer.MAX_VALUE);
        Optional<Integer> given = request.slots();
        if (given.isPresent()) {
            if (given.get() > most) {
                observer.note("this machine's memory holds only " + Words.count(most, "file") + " at once");
            }
            return Math.min(given.get(), most);
        }
        Matcher local = Pattern.compile("local(?:\\[(\\d+).*)?").matcher(request.master());
        int cores =
                local.matches() ? Integer.parseInt(requireNonNullElse(local.group(1), "1")) : Launcher.defaultCores();
        return fit.applyAsInt(cores);
    }

    private int slotsOfGpus(double perFile) {
        String lack = "this machine has " + Words.count(gpus.devices().size(), "GPU") + ", too few for --gpus-per-file";
        if (gpus.slots(perFile) == 0 && request.isAlone()) {
            throw TarmillException.usage(
                    lack + ". Name its devices with --gpus, or let other machines join with --pool.");
        } else if (gpus.slots(perFile) == 0 && !request.slots().equals(Optional.of(0))) {
            observer.note(lack + ", so it takes no file");
        }
        return gpus.slots(perFile);
    }
}
