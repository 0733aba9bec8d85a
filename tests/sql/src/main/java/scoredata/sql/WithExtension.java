package scoredata.sql;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** Runs a class on Spark's own functions, in place of the Hive functions. Hive skips it. */
@Target(ElementType.TYPE)
@Retention(RetentionPolicy.RUNTIME)
public @interface WithExtension {
  /** Whether the session has Hive support too, as the tests' tables of text need. */
  boolean hiveSupport() default true;
}
