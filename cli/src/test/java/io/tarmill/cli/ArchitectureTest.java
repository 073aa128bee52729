package io.tarmill.cli;

import static com.tngtech.archunit.core.domain.JavaCall.Predicates.target;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.type;
import static com.tngtech.archunit.core.domain.properties.HasName.Predicates.nameMatching;
import static com.tngtech.archunit.core.domain.properties.HasOwner.Predicates.With.owner;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import io.tarmill.store.job.Ledger;
import io.tarmill.testkit.Checkout;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The rules of docs/architecture.md. */
class ArchitectureTest {
    private static final List<Path> MODULES = Stream.of(
                    "bzip2",
                    "text",
                    "tables",
                    "store",
                    "engine",
                    "exec",
                    "source",
                    "ingest",
                    "process",
                    "aggregate",
                    "pipeline",
                    "cli")
            .map(Checkout.root()::resolve)
            .toList();
    private static final JavaClasses CLASSES = new ClassFileImporter()
            .importPaths(MODULES.stream()
                    .map(module -> module.resolve("target/classes"))
                    .toList());

    @ParameterizedTest
    @CsvSource({
        "bzip2, bzip2",
        "text, text",
        "tables, tables text",
        "store, store text",
        "exec, exec store text",
        "engine, engine store",
        "source, source store tables text bzip2",
        "ingest, ingest source engine store text bzip2",
        "process, process engine exec store text",
        "aggregate, aggregate engine exec store tables text",
        "cli, cli pipeline aggregate.report store text bzip2"
    })
    void aModuleUsesOnlyThoseBelowIt(String module, String allowed) {
        noClasses()
                .that()
                .resideInAnyPackage(packages(module))
                .should()
                .dependOnClassesThat(resideInAPackage("io.tarmill..")
                        .and(DescribedPredicate.not(resideInAnyPackage(packages(allowed)))))
                .check(CLASSES);
    }

    /** Each row lists a module's packages from the lowest up. */
    @ParameterizedTest
    @CsvSource({
        "store, fs pack journal catalog job workspace result",
        "exec, os program attempt ship workdir environment runner",
        "source, file decode archive cut listing",
        "ingest, compare history write share run",
        "process, protocol plan executor driver",
        "aggregate, io typed reducer report fold",
        "pipeline, request pool launch spark query run trial"
    })
    void aPackageUsesOnlyThoseBelowIt(String module, String order) {
        List<String> packages = Stream.of(order.split(" "))
                .map(name -> "io.tarmill." + module + "." + name)
                .toList();
        assertThat(CLASSES.getPackage("io.tarmill." + module).getSubpackages())
                .map(found -> found.getName())
                .containsExactlyInAnyOrderElementsOf(packages);
        for (int at = 0; at < packages.size() - 1; at++) {
            noClasses()
                    .that()
                    .resideInAPackage(packages.get(at))
                    .should()
                    .dependOnClassesThat()
                    .resideInAnyPackage(
                            packages.subList(at + 1, packages.size()).toArray(String[]::new))
                    .check(CLASSES);
        }
    }

    @Test
    void packagesHaveNoCycle() {
        slices().matching("io.(**)").should().beFreeOfCycles().check(CLASSES);
    }

    @Test
    void aSourceKnowsNoWorkspace() {
        noClasses()
                .that()
                .resideInAnyPackage(packages("source"))
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(
                        packages("store.pack store.journal store.catalog store.job store.workspace store.result"))
                .check(CLASSES);
    }

    @Test
    void onlyThePipelineKnowsSpark() {
        noClasses()
                .that()
                .resideInAnyPackage(packages("store engine exec source ingest process aggregate cli"))
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("org.apache.spark..", "scala..")
                .check(CLASSES);
    }

    /** That it cannot use the module text is held above. */
    @Test
    void theStorePrintsNothing() {
        noClasses()
                .that()
                .resideInAnyPackage(packages("store"))
                .should()
                .accessField(System.class, "out")
                .orShould()
                .accessField(System.class, "err")
                .check(CLASSES);
    }

    @Test
    void aggregationNeverWritesTheLedger() {
        noClasses()
                .that()
                .resideInAnyPackage(packages("aggregate"))
                .should()
                .callMethodWhere(target(owner(type(Ledger.class)))
                        .and(target(nameMatching("claim|record|reopen|pardon|reject|useReducers|flush"))))
                .check(CLASSES);
    }

    @Test
    void noTwoClassesShareAName() {
        assertThat(CLASSES.stream().filter(JavaClass::isTopLevelClass).map(JavaClass::getSimpleName))
                .filteredOn(name -> !name.equals("package-info"))
                .hasSizeGreaterThan(100)
                .doesNotHaveDuplicates();
    }

    @Test
    void eachPackageSaysWhatItIsFor() throws IOException {
        for (Path module : MODULES) {
            try (Stream<Path> files = Files.walk(module.resolve("src/main/java"))) {
                assertThat(files.filter(Files::isRegularFile))
                        .isNotEmpty()
                        .allSatisfy(file -> assertThat(file.resolveSibling("package-info.java"))
                                .exists());
            }
        }
    }

    private static String[] packages(String names) {
        return Stream.of(names.split(" "))
                .map(name -> "io.tarmill." + name + "..")
                .toArray(String[]::new);
    }
}
