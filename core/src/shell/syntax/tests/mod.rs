mod agreement;
mod differential;
mod generator;
mod hiding;
mod outline;
mod robustness;
mod trees;
