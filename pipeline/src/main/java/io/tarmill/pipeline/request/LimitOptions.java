package io.tarmill.pipeline.request;

import io.tarmill.exec.os.StopSignals;
import io.tarmill.store.job.Adapting;
import io.tarmill.store.job.Checkpointing;
import io.tarmill.store.job.JobSpec;
import io.tarmill.store.job.Pacing;
import io.tarmill.store.job.Stopping;
import java.util.Arrays;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the options that limit and end attempts. */
final class LimitOptions {
    private static final String UP_TO = "..";
    private static final Pattern RATE = Pattern.compile("(?=.*[1-9])(\\d{1,9}(?:\\.\\d{1,6})?)/([smh])");

    /** A limit that begins at {@code first}; {@code most} is 0 if it never grows. */
    private record Span(long first, long most) {}

    private LimitOptions() {}

    /** What the request does not say stays as in {@code base}. */
    static JobSpec.Limits over(JobSpec.Limits base, Request request) {
        String maxFailures = request.text(Flag.MAX_FAILURES).orElse(base.maxFailures());
        if (request.has(Flag.MAX_FAILURES) && !maxFailures.matches("\\d{1,9}|(100|\\d{1,2}(\\.\\d+)?)%")) {
            throw Request.refusal(Flag.MAX_FAILURES, maxFailures, "a number of files, or a share such as 5%");
        }
        Adapting before = base.adapting();
        double factor = request.text(Flag.TIMEOUT).map(LimitOptions::factor).orElse(before.timeoutFactor());
        Span time = factor > 0
                ? new Span(0, 0)
                : span(request, Flag.TIMEOUT, Request::millis)
                        .orElse(new Span(base.timeoutMillis(), before.mostTimeoutMillis()));
        Span memory = span(request, Flag.MEMORY_PER_FILE, Request::bytes)
                .orElse(new Span(base.memoryPerFile(), before.mostMemory()));
        return new JobSpec.Limits(
                request.count(Flag.MAX_ATTEMPTS, 1).orElse(base.maxAttempts()),
                time.first(),
                request.count(Flag.CPUS_PER_FILE, 1).orElse(base.cpusPerFile()),
                memory.first(),
                maxFailures,
                request.count(Flag.BATCH, 1).orElse(base.batch()),
                new Adapting(time.most(), factor, memory.most()),
                new Stopping(
                        request.text(Flag.STOP_SIGNAL)
                                .map(StopSignals::spell)
                                .orElse(base.stopping().signal()),
                        request.millis(Flag.GRACE).orElse(base.stopping().graceMillis())),
                new Checkpointing(
                        request.has(Flag.CHECKPOINT)
                                ? request.all(Flag.CHECKPOINT)
                                : base.checkpointing().patterns(),
                        request.millis(Flag.CHECKPOINT_EVERY)
                                .orElse(base.checkpointing().everyMillis())),
                request.text(Flag.GPUS_PER_FILE).map(LimitOptions::gpus).orElse(base.gpusPerFile()),
                request.has(Flag.LINK_INPUTS) || base.linksInputs(),
                pacing(base.pacing(), request));
    }

    private static Pacing pacing(Pacing base, Request request) {
        Span backoff = span(request, Flag.BACKOFF, Request::millis)
                .orElse(new Span(base.backoffMillis(), base.mostBackoffMillis()));
        return new Pacing(
                request.count(Flag.CONCURRENCY, 1).orElse(base.concurrency()),
                request.text(Flag.RATE).map(LimitOptions::perSecond).orElse(base.perSecond()),
                backoff.first(),
                backoff.most());
    }

    private static double perSecond(String value) {
        Matcher rate = RATE.matcher(value);
        if (!rate.matches()) {
            throw Request.refusal(
                    Flag.RATE,
                    value,
                    "a number of calls for each second, minute or hour, such as 20/s, 100/m or 500/h");
        }
        return Double.parseDouble(rate.group(1)) / Math.pow(60, "smh".indexOf(rate.group(2)));
    }

    private static double gpus(String value) {
        if (!value.matches("\\d{1,4}(\\.0*)?|0?\\.0{0,2}[1-9]\\d*")) {
            throw Request.refusal(Flag.GPUS_PER_FILE, value, "a whole number, or a share of one such as 0.25");
        }
        return Double.parseDouble(value);
    }

    /** 0 unless the time-out is given as a multiple. */
    private static double factor(String value) {
        if (!value.matches("(?i)\\d{1,6}(\\.\\d+)?x")) {
            return 0;
        }
        double factor = Double.parseDouble(value.substring(0, value.length() - 1));
        if (factor < 1) {
            throw Request.refusal(Flag.TIMEOUT, value, "a multiple from 1x up");
        }
        return factor;
    }

    private static Optional<Span> span(Request request, Flag flag, BiFunction<Request, Flag, Optional<Long>> reader) {
        return request.text(flag).map(value -> {
            long[] ends = Arrays.stream(value.split(Pattern.quote(UP_TO), 2))
                    .mapToLong(end ->
                            reader.apply(Request.EMPTY.with(flag, end), flag).orElseThrow())
                    .toArray();
            if (ends.length == 2 && (ends[0] == 0 || ends[1] < ends[0])) {
                throw Request.refusal(flag, value, "a range from above zero up, with a unit at each end");
            }
            return new Span(ends[0], ends.length == 2 ? ends[1] : 0);
        });
    }
}
