// A Kafka topic, read through librdkafka.
#pragma once

#include "ingest/connector.h"

namespace weir {

extern const ConnectorKind kKafkaConnector;

}  // namespace weir
