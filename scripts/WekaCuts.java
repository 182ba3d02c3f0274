import weka.core.Instances;
import weka.core.Version;
import weka.core.converters.ConverterUtils.DataSource;
import weka.filters.Filter;
import weka.filters.supervised.attribute.Discretize;

/** Prints Weka's version, then a line of default supervised cuts for each attribute of a file. */
public class WekaCuts {
    public static void main(String[] args) throws Exception {
        Instances data = DataSource.read(args[0]);
        data.setClassIndex(data.numAttributes() - 1);
        Discretize filter = new Discretize();
        filter.setInputFormat(data);
        Filter.useFilter(data, filter);
        System.out.println(Version.VERSION);
        for (int gene = 0; gene < data.classIndex(); gene++) {
            System.out.println(java.util.Arrays.toString(filter.getCutPoints(gene)));
        }
    }
}
