package io.tarmill.exec.os;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The GPUs that a machine lends, and their division among its slots.
 *
 * @param amd whether they are AMD's, where {@code ROCR_VISIBLE_DEVICES} chooses first and the other variables count
 *     what it has left
 */
public record Gpus(List<String> devices, boolean amd) {
    public static final Gpus NONE = new Gpus(List.of(), false);

    private static final String CUDA = "CUDA_VISIBLE_DEVICES";
    private static final String ROCR = "ROCR_VISIBLE_DEVICES";
    private static final String HIP = "HIP_VISIBLE_DEVICES";

    /** Those by which CUDA and ROCm are told what a process may use, and by which schedulers tell a job. */
    public static final List<String> VARIABLES = List.of(CUDA, ROCR, HIP);

    private static final long LISTING_SECONDS = 60;
    private static final Pattern CARD = Pattern.compile("(?m)^GPU (\\d+):.*((?:\\R[ \\t]+MIG .*)*)");
    private static final Pattern INSTANCE = Pattern.compile("UUID: (MIG-[\\w/-]+)");

    /** Those that are {@code given}, else those of the allocation, else all that {@code nvidia-smi} lists. */
    public static Gpus find(@Nullable String given, Map<String, String> variables) throws InterruptedIOException {
        List<String> listed = listed();
        // Slurm may set all the variables, whoever made the cards.
        boolean amd = listed.isEmpty()
                && (variables.containsKey(ROCR) || variables.containsKey(HIP) || Files.exists(Path.of("/dev/kfd")));
        if (given != null) {
            return new Gpus(parse(given), amd);
        }
        String chosen = variables.get(amd && variables.containsKey(HIP) ? HIP : CUDA);
        if (!amd || !variables.containsKey(ROCR)) {
            return new Gpus(chosen == null ? listed : parse(chosen), amd);
        }
        List<String> left = parse(variables.get(ROCR));
        return new Gpus(chosen == null || parse(chosen).equals(left) ? left : pick(left, parse(chosen)), true);
    }

    /** Whether it is a device's number or its UUID. */
    public static boolean isDevice(String word) {
        return word.matches("\\d+|(GPU|MIG)-[\\w/-]+");
    }

    /** How many files can run at once. {@code perFile} is a whole number, or less than 1. */
    public int slots(double perFile) {
        return perFile >= 1 ? devices.size() / (int) perFile : devices.size() * (int) (1 / perFile + 1e-9);
    }

    /** The variables of the slot with this index, from 0. Fractions are spread evenly. */
    public Map<String, String> ofSlot(int index, double perFile) throws MachineFault {
        if (index >= slots(perFile)) {
            throw new MachineFault("this machine has no GPU left for another file");
        }
        int each = Math.max((int) perFile, 1);
        int first = index * each % devices.size();
        String own = String.join(",", devices.subList(first, first + each));
        String counted = IntStream.range(0, each).mapToObj(Integer::toString).collect(Collectors.joining(","));
        return amd ? Map.of(ROCR, own, HIP, counted, CUDA, counted) : Map.of(CUDA, own);
    }

    /** CUDA reads a list up to its first entry that is no device, and Slurm writes NoDevFiles for none. */
    private static List<String> parse(String list) {
        return Arrays.stream(list.split(",", -1))
                .map(String::strip)
                .takeWhile(Gpus::isDevice)
                .distinct()
                .toList();
    }

    private static List<String> pick(List<String> devices, List<String> indexes) {
        return indexes.stream()
                .takeWhile(index -> index.matches("\\d{1,4}") && Integer.parseInt(index) < devices.size())
                .map(index -> devices.get(Integer.parseInt(index)))
                .toList();
    }

    /** A card that is divided by MIG counts as its instances. */
    private static List<String> listed() throws InterruptedIOException {
        return CARD.matcher(listing())
                .results()
                .flatMap(card -> card.group(2).isEmpty()
                        ? Stream.of(card.group(1))
                        : INSTANCE.matcher(card.group(2)).results().map(instance -> instance.group(1)))
                .toList();
    }

    private static String listing() throws InterruptedIOException {
        try {
            CommandOutput said = CommandOutput.of(new ProcessBuilder("nvidia-smi", "-L"), "", LISTING_SECONDS);
            return said.exitCode() == 0 ? said.out() : "";
        } catch (InterruptedIOException e) {
            throw e;
        } catch (IOException notInstalled) {
            return "";
        }
    }
}
