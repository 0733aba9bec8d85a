package scoredata.sql;

import org.junit.jupiter.api.Nested;

/** The tests of the Hive functions that must hold for Spark's own functions too. */
@LongRun
class ExtensionSuiteIT {
  @Nested
  @WithExtension
  class Audit extends AuditIT {}

  @Nested
  @WithExtension
  class Details extends DetailsIT {}

  @Nested
  @WithExtension
  class Differential extends DifferentialIT {}

  @Nested
  @WithExtension
  class Guards extends GuardsIT {}

  @Nested
  @WithExtension
  class Monitoring extends MonitoringIT {}

  @Nested
  @WithExtension
  class Packed extends PackedIT {}

  @Nested
  @WithExtension
  class Parity extends ParityIT {}

  @Nested
  @WithExtension
  class Pipeline extends PipelineIT {}

  @Nested
  @WithExtension
  class Reasons extends ReasonsIT {}

  @Nested
  @WithExtension
  class Reference extends ReferenceIT {}

  @Nested
  @WithExtension
  class Threshold extends ThresholdIT {}

  @Nested
  @WithExtension
  class Values extends ValuesIT {}
}
