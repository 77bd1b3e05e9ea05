"""Makes a topic report the attributes that moto stores and then leaves out."""

from moto.core.responses import ActionResult
from moto.core.utils import camelcase_to_underscores
from moto.sns.responses import SNSResponse

LOGGING = [
    protocol + setting
    for protocol in ("Application", "Firehose", "HTTP", "Lambda", "SQS")
    for setting in ("FailureFeedbackRoleArn", "SuccessFeedbackRoleArn", "SuccessFeedbackSampleRate")
]
LEFT_OUT = ["ArchivePolicy", "FifoThroughputScope", "SignatureVersion", "TracingConfig", *LOGGING]

get_topic_attributes = SNSResponse.get_topic_attributes


def get_all_attributes(call: SNSResponse) -> ActionResult:
    reply = get_topic_attributes(call)
    topic = call.backend.get_topic(call._get_param("TopicArn"))
    stored = {name: getattr(topic, camelcase_to_underscores(name), None) for name in LEFT_OUT}
    reply.result["Attributes"].update({name: value for name, value in stored.items() if value})
    return reply


def apply() -> None:
    SNSResponse.get_topic_attributes = get_all_attributes
