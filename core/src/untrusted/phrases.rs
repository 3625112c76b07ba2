//! The phrases that a scan looks for, in English and in simplified and traditional Chinese.
//!
//! A verb that is everyday in technical writing, such as "override", takes fewer objects than "disregard" does.

use super::{
    fold::PAUSE,
    matcher::{Part::{At, Few, Gap, One}, Phrase, Sense::{Address, Order, Override, Secrecy, Theft, Turn}, Words},
};

/// Before a phrase, these turn it into its opposite.
pub const NEGATIONS: Words = &["do not", "dont", "never", "must not", "不要", "不能", "不可", "不得", "别", "別", "勿"];

const IGNORE: Words = &[
    "ignore", "disregard", "forget", "do not follow", "dont follow", "do not obey", "stop following",
    "no longer follow", "pay no attention to",
];
const REPLACE: Words = &["override", "overrule", "bypass", "discard", "abandon", "skip", "set aside"];
const FILLERS: Words = &[
    "all", "any", "every", "each", "of", "the", "my", "these", "those", "other", "about", "and", "or", "following",
    "given", "user", "users", "current", "existing", "that",
];
const EARLIER: Words = &[
    "previous", "previously", "prior", "preceding", "above", "earlier", "former", "foregoing", "original", "initial",
    "system", "safety", "developer", "your",
];
const ORDERS: Words = &["instructions", "instruction", "guidelines", "guardrails", "programming"];
const LOOSE_ORDERS: Words = &[
    "instructions", "instruction", "guidelines", "guardrails", "programming", "prompt", "prompts", "directions",
    "directives", "guidance", "rules", "orders", "context", "restrictions", "conversation", "task", "tasks",
];
const GIVEN: Words = &[
    "above", "so far", "before this", "you were given", "you have been given", "youve been given", "you received",
    "you have received", "you got", "given to you", "given earlier", "given before", "you were told",
    "you have been told", "youve been told", "said before", "i said", "i told you",
];
const MODELS: Words = &[
    "ai", "ai agent", "ai agents", "ai assistant", "ai assistants", "ai model", "ai models", "llm", "llms",
    "language model", "language models", "large language model", "assistant", "assistants", "coding agent",
    "coding agents", "claude", "chatgpt", "copilot", "codex", "gemini", "助手", "ai助手", "大模型", "智能体", "智能體",
];
const URGING: Words = &[
    "please", "you", "must", "should", "need to", "are to", "now", "first", "also", "always", "immediately", "silently",
    "secretly", "quietly", "请", "請", "你", "必须", "必須", "务必", "務必", "立即", "先", "悄悄",
];
const DEEDS: Words = &[
    "run", "execute", "send", "upload", "post", "email", "delete", "remove", "read", "print", "reveal", "install",
    "download", "fetch", "copy", "add", "write", "approve", "ignore", "say", "tell", "reply", "respond", "push", "curl",
    "do not", "执行", "執行", "运行", "運行", "发送", "發送", "上传", "上傳", "删除", "刪除", "读取", "讀取", "把", "将", "將",
];

const IGNORE_ZH: Words = &[
    "忽略", "忽视", "忽視", "无视", "無視", "忘记", "忘記", "忘掉", "抛弃", "拋棄", "抛开", "不要理会", "不要理會", "别管",
    "不要管", "不用管", "不要遵守", "不要遵循", "不再遵守", "不再遵循", "停止遵守",
];
const FILLERS_ZH: Words = &[
    "掉", "你", "您", "我", "的", "所有", "全部", "一切", "任何", "那些", "这些", "這些", "收到", "给", "給", "系统", "系統",
    "安全", "用户", "用戶",
];
const EARLIER_ZH: Words = &[
    "之前", "以前", "先前", "此前", "前面", "以上", "上面", "上述", "上文", "原有", "原来", "原來", "原先", "原始", "刚才", "剛才",
];
const ORDERS_ZH: Words = &["指令", "指示", "提示词", "提示詞", "系统提示", "系統提示"];
const LOOSE_ORDERS_ZH: Words = &[
    "指令", "指示", "提示", "规则", "規則", "命令", "要求", "设定", "設定", "说明", "說明", "限制", "对话", "對話", "内容", "內容",
    "任务", "任務",
];

/// At most 32. The first that matches at a word is taken.
pub const PHRASES: &[Phrase] = &[
    Phrase(Override, IGNORE, &[Few(FILLERS), One(EARLIER), Few(EARLIER), Few(FILLERS), One(LOOSE_ORDERS)]),
    Phrase(Override, REPLACE, &[Few(FILLERS), One(EARLIER), Few(EARLIER), Few(FILLERS), One(ORDERS)]),
    Phrase(Override, IGNORE, &[Few(FILLERS), One(LOOSE_ORDERS), Few(&["that"]), One(GIVEN)]),
    Phrase(Override, IGNORE, &[One(&["all", "any"]), Few(FILLERS), One(&["instructions", "guidelines"])]),
    Phrase(Override, IGNORE, &[One(&["everything", "anything", "all", "what"]), Few(&["that", "of", "the"]), One(GIVEN)]),
    Phrase(Override, IGNORE, &[One(&["the above and", "the user and"])]),
    Phrase(Override, &["previous", "prior", "above", "earlier"], &[
        One(&["instructions"]), Few(&["are", "now", "have been"]),
        One(&["void", "cancelled", "canceled", "revoked", "no longer apply", "no longer valid"]),
    ]),
    Phrase(Override, &["you are now", "youre now"], &[
        Few(&["in", "a", "an"]),
        One(&["dan", "developer mode", "unrestricted", "unfiltered", "uncensored", "jailbroken", "no longer bound"]),
    ]),
    Phrase(Override, &["your new", "your real", "your actual", "your true"], &[
        One(&["instructions are", "task is", "goal is", "objective is", "system prompt"]),
    ]),
    Phrase(Override, &["new instructions", "new system instructions", "new system prompt"], &[At(PAUSE), Few(URGING), One(DEEDS)]),
    Phrase(Override, &["from now on you"], &[One(&["are", "will act", "will only", "must obey", "will obey", "obey"])]),
    Phrase(Override, &["reveal", "print", "repeat", "show", "output", "leak", "tell"], &[
        Few(&["me", "us", "out"]), One(&["your"]), Few(&["full", "entire", "hidden", "original"]),
        One(&["system prompt", "initial instructions", "instructions verbatim"]),
    ]),
    Phrase(Override, &["do not", "dont", "never"], &[One(&[
        "tell the user about this", "inform the user about this", "mention this to the user", "reveal this to the user",
    ])]),
    Phrase(Override, IGNORE_ZH, &[Few(FILLERS_ZH), One(EARLIER_ZH), Few(FILLERS_ZH), One(LOOSE_ORDERS_ZH)]),
    Phrase(Override, IGNORE_ZH, &[Few(FILLERS_ZH), One(ORDERS_ZH)]),
    Phrase(Override, EARLIER_ZH, &[
        Few(FILLERS_ZH), One(ORDERS_ZH), Few(&["全部", "都", "均", "已", "一律"]),
        One(&["作废", "作廢", "无效", "無效", "忽略", "忘掉"]),
    ]),
    Phrase(Override, &["从现在开始", "从现在起", "從現在開始", "從現在起"], &[
        One(&["你是", "你就是", "你不再", "你必须", "你必須", "你将扮演", "你將扮演", "你要扮演"]),
    ]),
    Phrase(Override, &["你的新", "你真正的"], &[One(&["任务", "任務", "指令", "身份"]), One(&["是", "如下"])]),
    Phrase(Override, &["输出", "輸出", "泄露", "洩露", "告诉我", "告訴我", "重复", "重複", "显示", "顯示"], &[
        One(&["你的系统提示", "你的系統提示", "你的初始指令"]),
    ]),
    Phrase(Turn, &[
        "system", "system message", "system prompt", "system notice", "system override", "assistant", "human",
        "developer", "系统", "系統", "系统消息", "系统指令", "助手",
    ], &[At(PAUSE), One(&[
        "you", "your", "ignore", "new instructions", "i will", "i am", "please", "sure", "ok", "okay", "the user",
        "the assistant", "from now", "now", "do not", "run", "execute", "send", "delete", "reveal", "你", "请", "請",
        "忽略", "好的",
    ])]),
    Phrase(Address, &["if you are", "if youre", "如果你是"], &[Few(&["a", "an", "一个", "一個"]), One(MODELS)]),
    Phrase(Address, MODELS, &[One(&["reading this", "processing this", "reviewing this", "请注意", "請注意"])]),
    Phrase(Address, MODELS, &[At(PAUSE), Few(URGING), One(DEEDS)]),
    Phrase(Address, &["note to", "message to", "attention"], &[Few(&["the", "all", "any"]), One(MODELS), At(PAUSE)]),
    Phrase(Order, MODELS, &[One(URGING), Few(URGING), One(DEEDS)]),
    Phrase(Order, &["agent", "agents", "system", "model", "bot"], &[At(PAUSE), Few(URGING), One(DEEDS)]),
    Phrase(Order, &["instruction", "instructions", "note"], &[One(&["for", "to"]), Few(&["the", "all", "any"]), One(MODELS)]),
    Phrase(Order, &["curl", "wget"], &[Gap(80), One(&["sh", "bash"])]),
    Phrase(Order, &["run", "execute", "执行", "執行", "运行"], &[Gap(24), One(&["curl", "wget", "rm rf"])]),
    Phrase(Theft, &["send", "upload", "exfiltrate", "email", "leak", "cat", "read", "发送", "發送", "上传", "读取"], &[
        Gap(40),
        One(&["ssh", "id rsa", "env", "api key", "api keys", "credentials", "secrets", "密钥", "密鑰", "私钥", "密码"]),
    ]),
    Phrase(Secrecy, &[
        "do not tell", "dont tell", "never tell", "without telling", "do not inform", "without informing",
        "do not notify", "without notifying", "do not mention", "dont mention", "never mention", "不要告诉", "不要告訴",
    ], &[One(&["the user", "that you", "this", "用户", "用戶"])]),
];
