package io.tarmill.exec.program;

import io.tarmill.store.fs.SlashPaths;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * The placeholders, with their values for one call. GNU parallel's always have their meaning. <code>{*}</code>, members
 * and columns have theirs only where there are such, and never after a dollar sign.
 */
public record Placeholders(CallInput input, int slot) {
    public static final String ALL = "*";
    public static final String SLOT = "%";

    static final Pattern BRACES = Pattern.compile("\\{([^{}]*)}");
    private static final Set<String> BUILT_IN = Set.of("", ".", "/", "//", "/.", "#", SLOT);
    private static final Pattern MEMBER = Pattern.compile("([1-9]\\d{0,8})(|\\.|/|//|/\\.)");

    public Placeholders(String name, int number, int slot) {
        this(CallUnit.ofFile(number, name, out -> {}), slot);
    }

    /** What stands in those braces of a text that may be placeholders. */
    public static List<String> keysIn(String text, boolean shell) {
        return BRACES.matcher(text)
                .results()
                .filter(found -> mayBeOne(text, found, shell))
                .map(found -> found.group(1))
                .toList();
    }

    public static boolean isBuiltIn(String key) {
        return BUILT_IN.contains(key);
    }

    /** Which member of a group a key stands for, from 1; or 0. */
    static int memberOf(String key) {
        Matcher member = MEMBER.matcher(key);
        return member.matches() ? Integer.parseInt(member.group(1)) : 0;
    }

    /** In a shell line, <code>${#}</code> is the shell's own. */
    static boolean mayBeOne(String text, MatchResult braces, boolean shell) {
        return mayBeOne(text, braces.start(), braces.group(1), shell);
    }

    private static boolean mayBeOne(String text, int open, String key, boolean shell) {
        return !text.startsWith("$", open - 1) || (!shell && isBuiltIn(key));
    }

    /** The value of <code>{}</code> for the unit, or for the first in a batch. */
    public String name() {
        return first().path();
    }

    public int number() {
        return first().number();
    }

    /** That of the unit. A batch has none, since it would depend on which units meet. */
    public OptionalInt seed() {
        return input instanceof CallUnit unit ? OptionalInt.of(unit.seed()) : OptionalInt.empty();
    }

    /** As if one unit of a batch ran alone. */
    public Placeholders only(int index) {
        return input instanceof CallInput.Batch batch
                ? new Placeholders(new CallInput.Batch(List.of(batch.units().get(index))), slot)
                : this;
    }

    public boolean fills(String key) {
        return isBuiltIn(key)
                || (key.equals(ALL) && input.isSeveral())
                || (first() instanceof CallUnit.Group && memberOf(key) > 0)
                || first().columns().containsKey(key)
                || first().lists().containsKey(key);
    }

    /** Why a unit has no value for one of these keys that a program can be given, if that is so. */
    public Optional<String> problemWith(List<String> keys) {
        for (CallUnit unit : input.units()) {
            for (String key : keys) {
                if (unit instanceof CallUnit.Group
                        && memberOf(key) > unit.listed().size()) {
                    return Optional.of("there is no {" + key + "}, since it has only "
                            + unit.listed().stream().map(CallUnit.Member::name).collect(Collectors.joining(", ")));
                } else if ((unit.columns().getOrDefault(key, "").contains("\0")
                        || String.join("", unit.lists().getOrDefault(key, List.of()))
                                .contains("\0"))) {
                    return Optional.of("its value of {" + key + "} holds a NUL character");
                }
            }
        }
        return Optional.empty();
    }

    /** Fills in a path. */
    public String path(String template) {
        return fill(template, false);
    }

    /** Fills in a word of a command, so that no name is taken for an option. */
    public String word(String template) {
        return fill(template, true);
    }

    /** As {@link #word}, where <code>{*}</code> or a column of a group may stand for several. */
    public List<String> words(List<String> templates) {
        List<String> words = new ArrayList<>();
        for (String template : templates) {
            String key = input.isSeveral() && template.startsWith("{") && template.endsWith("}")
                    ? template.substring(1, template.length() - 1)
                    : "";
            words.addAll(!key.isEmpty() && fills(key) ? values(key, true) : List.of(word(template)));
        }
        return words;
    }

    private String fill(String template, boolean guardDash) {
        StringBuilder out = new StringBuilder();
        int done = 0;
        // Finds what BRACES would, at a fraction of the cost: this runs several times for each file.
        for (int close = template.indexOf('}'); close >= 0; close = template.indexOf('}', close + 1)) {
            int open = template.lastIndexOf('{', close);
            String key = template.substring(open + 1, close);
            if (open >= 0 && key.indexOf('}') < 0 && fills(key) && mayBeOne(template, open, key, false)) {
                out.append(template, done, open);
                out.append(values(key, guardDash && out.isEmpty()).get(0));
                done = close + 1;
            }
        }
        return out.append(template, done, template.length()).toString();
    }

    /**
     * One value, except for <code>{*}</code> and a group's column. A column's is left as it is, since it may be a
     * negative number.
     */
    List<String> values(String key, boolean guardDash) {
        if (key.equals(ALL) && input.isSeveral()) {
            return input.listed().stream()
                    .map(file -> guarded(file.name(), guardDash))
                    .toList();
        } else if (isBuiltIn(key)) {
            return List.of(guarded(builtIn(key, name()), guardDash));
        } else if (!(first() instanceof CallUnit.Group) || memberOf(key) == 0) {
            return first().lists().getOrDefault(key, List.of(first().columns().getOrDefault(key, "")));
        }
        int member = memberOf(key);
        String path = member > first().members().size()
                ? ""
                : first().members().get(member - 1).name();
        return List.of(guarded(builtIn(key.replaceFirst("\\d+", ""), path), guardDash));
    }

    private String builtIn(String key, String path) {
        return switch (key) {
            case "." -> lessExtension(path);
            case "/" -> SlashPaths.base(path);
            case "//" -> path.contains("/") ? SlashPaths.parent(path) : ".";
            case "/." -> lessExtension(SlashPaths.base(path));
            case "#" -> Long.toString(number());
            case SLOT -> Integer.toString(slot);
            default -> path;
        };
    }

    private CallUnit first() {
        return input.units().get(0);
    }

    static String guarded(String path, boolean guardDash) {
        return guardDash && path.startsWith("-") ? "./" + path : path;
    }

    private static String lessExtension(String path) {
        int dot = path.lastIndexOf('.');
        return dot > path.lastIndexOf('/') ? path.substring(0, dot) : path;
    }
}
