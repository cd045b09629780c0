// The few classes that a target description builds on.

class ValueType<int size> {
  int Size = size;
}
def i32 : ValueType<32>;
def i64 : ValueType<64>;
def f32 : ValueType<32>;

class Register<string name> {
  string Namespace = "";
  string AsmName = name;
}

class RegisterClass<string namespace, list<ValueType> types, int alignment, dag members> {
  string Namespace = namespace;
  list<ValueType> RegTypes = types;
  int Alignment = alignment;
  dag MemberList = members;
}

class Instruction {
  string Namespace = "";
  dag OutOperandList;
  dag InOperandList;
  string AsmString = "";
  list<dag> Pattern = [];
}

class Intrinsic<list<ValueType> results, list<ValueType> operands> {
  string TargetPrefix = "";
  list<ValueType> RetTypes = results;
  list<ValueType> ParamTypes = operands;
}

def ins;
def outs;
def set;
def sequence;
def i32imm;
