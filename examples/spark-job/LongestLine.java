import io.tarmill.Tarmill;
import java.nio.charset.StandardCharsets;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaSparkContext;
import scala.Tuple2;

/** Finds the file with the longest line, from the five-output example's results. The argument is the workspace. */
public final class LongestLine {
    private LongestLine() {}

    public static void main(String[] args) {
        try (JavaSparkContext spark = new JavaSparkContext(new SparkConf().setAppName("longest line"))) {
            JavaPairRDD<String, Integer> lengths = Tarmill.outputs(spark, args[0], "main", "longest")
                    .mapValues(bytes -> new String(bytes, StandardCharsets.UTF_8).strip().length());
            Tuple2<String, Integer> longest = lengths.reduce(LongestLine::longer);
            System.out.println(lengths.count() + " files; " + longest._1() + " has " + longest._2() + " characters");
        }
    }

    /** Names settle a tie, since Spark reduces in any order. */
    private static Tuple2<String, Integer> longer(Tuple2<String, Integer> a, Tuple2<String, Integer> b) {
        int order = a._2().equals(b._2()) ? b._1().compareTo(a._1()) : a._2().compareTo(b._2());
        return order >= 0 ? a : b;
    }
}
