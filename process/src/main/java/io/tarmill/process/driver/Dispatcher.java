package io.tarmill.process.driver;

import io.tarmill.engine.Driver;
import io.tarmill.exec.runner.Launcher;
import io.tarmill.process.plan.Planner;
import io.tarmill.process.plan.PlannerOrder;
import io.tarmill.process.plan.ResultLog;
import io.tarmill.process.protocol.Assignment;
import io.tarmill.process.protocol.Message;
import io.tarmill.process.protocol.Slice;
import io.tarmill.process.protocol.SliceFault;
import io.tarmill.process.protocol.Steering;
import io.tarmill.store.TarmillException;
import io.tarmill.store.catalog.Unit;
import io.tarmill.store.fs.InPlaceFailure;
import io.tarmill.store.fs.StampedFile;
import io.tarmill.store.job.Cause;
import io.tarmill.store.job.Consequence;
import io.tarmill.store.job.JobSpec;
import io.tarmill.store.job.Origin;
import io.tarmill.store.job.Outcome;
import io.tarmill.store.job.ResumePoint;
import io.tarmill.store.journal.Lease;
import io.tarmill.store.pack.PackNames;
import io.tarmill.store.workspace.Job;
import io.tarmill.text.Words;
import java.io.IOException;
import java.io.Serializable;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** The driver's end of the conversation with the executors: it puts the planner's orders into full words. */
final class Dispatcher implements Driver, ResultLog {
    /** With no other machine to turn to, a test is worth its cost only after a long row of failures. */
    private static final int DOUBT_WHEN_ALONE = 150;

    private static final int DOUBT_IN_A_POOL = 3;

    final Planner planner;
    final DoneTimes times;
    final RunRequests requests;
    final CheckpointSweep checkpoints;
    final CallPacing pacing;

    private final Job job;
    private final Assignment assignment;
    private final PackNames packs;
    private final int maxAttempts;
    private final FileLimits limits;
    private final SoftwareMatch software;
    private final Consumer<String> details;
    private final Consumer<String> notes;
    private final Consumer<String> halter;
    private final Set<String> topics = ConcurrentHashMap.newKeySet();
    /** The files of the source that an executor has found changed or gone. */
    private final Queue<StampedFile> suspects = new ConcurrentLinkedQueue<>();

    private volatile Steering steering = Steering.NONE;
    private volatile String lastLoss = "";

    Dispatcher(
            Job job,
            Assignment assignment,
            Lease lease,
            JobSpec.Limits given,
            ProcessStage.Setting setting,
            Consumer<String> halter)
            throws IOException {
        this.halter = halter;
        this.job = job;
        this.assignment = assignment;
        maxAttempts = given.maxAttempts();
        times = new DoneTimes(job);
        software = new SoftwareMatch(assignment.software(), setting.firstSoftware(), halter);
        checkpoints = new CheckpointSweep(job, lease);
        // With no other machine to wait for, a file can have no more than this one.
        boolean capped = setting.alone() && given.memoryPerFile() > 0;
        limits = new FileLimits(
                given,
                times,
                capped
                        ? Launcher.slotsThatFit(Integer.MAX_VALUE, assignment.program()) * given.memoryPerFile()
                        : Long.MAX_VALUE);
        details = setting.details();
        notes = setting.notes();
        packs = new PackNames(job.folder().results(), lease.epoch());
        pacing = new CallPacing(job, given.pacing(), setting.clock(), notes);
        planner = new Planner(
                this,
                () -> TimeUnit.NANOSECONDS.toMillis(System.nanoTime()),
                setting.alone() ? DOUBT_WHEN_ALONE : Math.min(DOUBT_IN_A_POOL, maxAttempts),
                assignment.filesPerSlot());
        requests = new RunRequests(job, lease, planner, assignment.version());
        steer(Steering.Halt.NO);
    }

    @Override
    public Serializable answer(Serializable message) {
        if (message instanceof Message.Ask ask) {
            return next(planner.ask(ask.executor(), ask.host(), ask.fit(), ask.task()));
        } else if (message instanceof Message.CheckIn checkIn) {
            return new Message.Keep(planner.checkIn(checkIn.slices()), steering);
        } else if (message instanceof Message.AskTurn) {
            return planner.isDraining() ? Message.Turn.NEVER : pacing.turn();
        } else if (message instanceof Message.NotNow call) {
            pacing.refused(call);
            steer(Steering.Halt.NO);
            return true;
        } else if (message instanceof Message.Finished end) {
            Optional.ofNullable(end.fault()).map(SliceFault::changed).ifPresent(suspects::add);
            return next(planner.finished(end));
        } else if (message instanceof Message.Stored pack) {
            planner.stored(pack);
            return true;
        } else if (message instanceof Message.Installed machine) {
            return software.objection(machine);
        } else if (message instanceof Message.NewSlot slot) {
            return planner.newSlotNumber(slot.executor(), slot.host());
        } else if (message instanceof Message.Notice notice) {
            if (topics.add(notice.topic())) {
                notes.accept(notice.text());
            }
            return true;
        } else if (message instanceof Message.Halt halt) {
            halter.accept(halt.why());
            return true;
        }
        return assignment;
    }

    /** Brings what the executors are told up to date. A halt is never taken back. */
    synchronized void steer(Steering.Halt halt) {
        steering = new Steering(
                halt.compareTo(steering.halt()) > 0 ? halt : steering.halt(),
                requests.cancelled(),
                requests.followed(),
                limits.timeoutFromMedian(),
                pacing.isPaced());
    }

    @Override
    public void taskEnded(long task, boolean suspicious) {
        planner.taskEnded(task, suspicious);
    }

    @Override
    public void joined(String executor, int slots) {
        details.accept("executor " + executor + " joined with " + Words.count(slots, "slot"));
        planner.joined(executor, slots);
    }

    @Override
    public void left(String executor, String why) {
        lastLoss = Words.firstLine(why);
        details.accept("executor " + executor + " left: " + lastLoss);
        planner.left(executor);
    }

    /** Ends the run if such a file has changed for the driver too. Otherwise that machine is at fault. */
    void requireSourceAsItWas() throws IOException {
        for (StampedFile file = suspects.poll(); file != null; file = suspects.poll()) {
            try {
                assignment.sources().check(file);
            } catch (InPlaceFailure e) {
                if (e.reason == InPlaceFailure.Reason.CHANGED) {
                    throw TarmillException.storage(e.getMessage() + ".\nWhat was finished is kept. `tarmill run` with"
                            + " that source takes it as it is now, and goes on.");
                }
            }
        }
    }

    /** Why the latest executor to leave did so, or empty. */
    String lastLoss() {
        return lastLoss;
    }

    @Override
    public boolean isPending(int unit) {
        return job.isPending(unit);
    }

    @Override
    public boolean holdsBack(int unit) {
        return pacing.holdsBack(unit);
    }

    @Override
    public int weight(int unit) {
        return limits.weight(job.ledger().resumePoint(unit));
    }

    @Override
    public void record(Origin origin, List<Outcome> outcomes) {
        job.ledger().record(origin, outcomes, maxAttempts);
        outcomes.forEach(times::saw);
        outcomes.forEach(pacing::saw);
        outcomes.forEach(checkpoints::saw);
    }

    @Override
    public void pardon(List<Integer> units) {
        if (!units.isEmpty()) {
            job.ledger().pardon(units);
        }
    }

    @Override
    public void convict(int unit, String host) {
        String why = "its executor died each time that it ran, also with no other file there";
        record(withoutPack(host), List.of(Outcome.unmeasured(unit, Cause.LOST, why, Consequence.PLAIN)));
    }

    /** For an outcome that the driver decides. */
    Origin withoutPack(String host) {
        return new Origin("", 0, host, assignment.version());
    }

    private Message.Next next(PlannerOrder order) {
        if (!(order instanceof PlannerOrder.Run run)) {
            return new Message.Next(null, order instanceof PlannerOrder.Wait);
        }
        List<Slice.Item> units =
                run.units().stream().map(unit -> item(unit, run.probe())).toList();
        return new Message.Next(
                new Slice(
                        run.slice(),
                        run.probe() ? "" : packs.next(),
                        run.watched(),
                        run.alone(),
                        pacing.isPaced(),
                        units),
                false);
    }

    private Slice.Item item(int number, boolean probe) {
        Unit unit = job.units().get(number);

        ResumePoint point = job.ledger().resumePoint(number);
        boolean single = job.ledger().hasFailed(number) || point.timeSteps() + point.memorySteps() > 0;
        return new Slice.Item(
                number,
                unit.name(),
                unit.members(),
                unit.parameters(),
                single,
                probe ? limits.most() : limits.of(point),
                assignment.program().checkpointing().wanted() ? point.checkpoint() : null);
    }
}
