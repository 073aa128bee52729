import java.io.File;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hdfs.MiniDFSCluster;

/** Runs a one-node HDFS on loopback, in the folder given, and prints its address. */
public class Hdfs {
    public static void main(String[] args) throws Exception {
        System.out.println(new MiniDFSCluster.Builder(new Configuration(), new File(args[0])).build().getURI());
        Thread.sleep(Long.MAX_VALUE);
    }
}
