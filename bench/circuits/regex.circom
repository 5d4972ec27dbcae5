pragma circom 2.1.5;

include "@zk-email/zk-regex-circom/circuits/common/subject_all_regex.circom";

// One long template with very many small components.
component main = SubjectAllRegex(640);
